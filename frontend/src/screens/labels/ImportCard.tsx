import { Alert, Button, Group } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { Link } from "react-router";
import { api, client, dataOf, INLINE_ERROR, ofProject, refresh, type Schemas } from "@/api/client";
import type { Job } from "@/api/types";
import { totalBytes, uploadFiles } from "@/api/upload";
import { useProject } from "@/app/context";
import { isActive, useJob, useProjectEvent } from "@/app/events";
import { JobProgress, ProgressBar } from "@/app/JobProgress";
import { projectLink, videoLink } from "@/app/links";
import { useUrlNumber } from "@/app/url";
import { Card } from "@/ui/Card";
import { FileDrop } from "@/ui/FileDrop";
import { ErrorNote } from "@/ui/Form";
import { count, fileSize } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { ImportOptions, type Options } from "./ImportOptions";
import { ImportPreview } from "./ImportPreview";

const IMPORT = "/api/imports/{import_id}/";

/** Upload, preview, apply. The import is kept in the address, so a reload loses nothing. */
export function ImportCard() {
  const project = useProject();
  const [importId, setImportId] = useUrlNumber("import");
  const [video] = useUrlNumber("video");
  const [sent, setSent] = useState({ bytes: 0, of: 1 });
  const sending = useRef(new AbortController());
  const preview = useMutation({
    ...INLINE_ERROR,
    mutationFn: async ({ source, ...options }: Options & { source: File[] | number }) => {
      const upload = typeof source === "number" ? source : await send(source);
      const body = { upload, ...options };
      return dataOf(client.POST("/api/projects/{project_id}/imports/", { ...ofProject(project.id), body }));
    },
    onSuccess: ({ id }) => setImportId(id),
  });
  const send = (files: File[]) => {
    const of = totalBytes(files);
    setSent({ bytes: 0, of });
    sending.current = new AbortController();
    return uploadFiles(project.id, files, {
      onProgress: (bytes) => setSent({ bytes, of }),
      signal: sending.current.signal,
    });
  };
  return (
    <Card
      title="Import"
      lead="You see what matched before anything is saved, and then all of it is saved, or none."
    >
      {!sending.current.signal.aborted && <ErrorNote error={preview.error} />}
      {preview.isPending ? (
        <ProgressBar
          title="Uploading"
          fraction={sent.bytes / (sent.of || 1)}
          doing={`${fileSize(sent.bytes)} of ${fileSize(sent.of)}`}
          onCancel={() => sending.current.abort()}
        />
      ) : importId === null ? (
        <FileDrop
          title="Drop label files, a folder or a zip"
          onFiles={(source) => preview.mutate({ source, video, encoding: null, first_number: null })}
        >
          LabelMe, COCO, YouTube-VIS or MOT. Labels go to the frames of the footage that they name; pictures
          that match no footage are added as photographs.
        </FileDrop>
      ) : (
        <Pending
          key={importId}
          id={importId}
          onOptions={(source, options) => preview.mutate({ source, ...options })}
          onClose={() => setImportId(null)}
        />
      )}
    </Card>
  );
}

interface PendingProps {
  id: number;
  onOptions(upload: number, options: Options): void;
  onClose(): void;
}

function Pending({ id, onOptions, onClose }: PendingProps) {
  const query = api.useQuery("get", IMPORT, { params: { path: { import_id: id } } });
  const job = useJob(query.data?.job);
  useProjectEvent<{ job: Job }>("job.updated", ({ data }) => {
    if (!isActive(data.job)) void refresh(IMPORT);
  });
  const params = job?.params as (Partial<Options> & { upload: number }) | undefined;
  return (
    <Loaded query={query}>
      {({ state, error, preview, job: jobId }) => {
        if (state === "applied") return <Applied preview={preview} job={job} onClose={onClose} />;
        if (jobId && (state === "reading" || state === "applying")) return <JobProgress job={jobId} />;
        return (
          <>
            {params && (
              <ImportOptions used={params} onChange={(options) => onOptions(params.upload, options)} />
            )}
            {state === "failed" && (
              <ErrorNote error={`Nothing was imported. ${error || "It was cancelled."}`} />
            )}
            {preview ? (
              <ImportPreview id={id} preview={preview} onApplying={() => refresh(IMPORT)} onClose={onClose} />
            ) : (
              <Button variant="default" ml="auto" onClick={onClose}>
                Choose other files
              </Button>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function Applied({
  preview,
  job,
  onClose,
}: {
  preview: Schemas["Import"]["preview"];
  job?: Job;
  onClose(): void;
}) {
  const project = useProject();
  const result = (job?.result ?? {}) as { frames?: number; shapes?: number };
  const first = preview?.matched[0];
  const link = first?.video
    ? videoLink({ id: first.video, project: project.id }, "label", { frame: first.frame })
    : projectLink(project.id);
  return (
    <Alert title="Imported" role="status">
      <Group justify="space-between">
        {result.frames !== undefined &&
          `${count(result.shapes ?? 0, "shape")} on ${count(result.frames, "frame")}.`}
        <Group gap="xs" ml="auto">
          <Button variant="default" size="xs" onClick={onClose}>
            Import more
          </Button>
          <Button component={Link} to={link} size="xs">
            {first?.video ? "Look at the labels" : "See the photographs"}
          </Button>
        </Group>
      </Group>
    </Alert>
  );
}
