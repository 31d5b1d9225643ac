# One image for the server and its workers. docs/deployment.md says how to run it.
FROM python:3.15-slim AS wheel
COPY . /source
RUN pip wheel --no-deps --wheel-dir /wheel /source

FROM python:3.15-slim
# The dependencies come first, so that a change to the code does not download PyTorch again.
COPY requirements.txt /tmp/
RUN sed '/^# Development/,$d' /tmp/requirements.txt > /tmp/needed.txt \
    && pip install --no-cache-dir -r /tmp/needed.txt
COPY --from=wheel /wheel /tmp/wheel
RUN pip install --no-cache-dir --no-deps /tmp/wheel/*.whl \
    && useradd --uid 1000 --create-home granreview \
    && install -d -o granreview /data
USER granreview
# Downloaded weights and compiled code outlive the container.
ENV GRANREVIEW_DATA=/data XDG_CACHE_HOME=/data/cache PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["granreview"]
CMD ["serve", "--host", "0.0.0.0"]
