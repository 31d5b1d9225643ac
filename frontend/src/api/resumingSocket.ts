const [SIGNED_OUT, NO_ACCESS] = [4401, 4403];
const RETRY_MS = [250, 500, 1000, 2000, 4000];

interface Handlers {
  /** Asked before each attempt, so it can name where to resume. */
  path(): string;
  onMessage(data: string | ArrayBuffer): void;
  onState?(state: "open" | "retrying" | "refused"): void;
}

/** A WebSocket that reconnects by itself. Returns the function that closes it. */
export function openResumingSocket({ path, onMessage, onState }: Handlers): () => void {
  let socket: WebSocket;
  let timer: ReturnType<typeof setTimeout>;
  let failures = 0;
  const connect = () => {
    socket = new WebSocket(location.origin.replace(/^http/, "ws") + path());
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      failures = 0;
      onState?.("open");
    };
    socket.onmessage = ({ data }) => onMessage(data);
    socket.onclose = ({ code }) => {
      const refused = code === SIGNED_OUT || code === NO_ACCESS;
      onState?.(refused ? "refused" : "retrying");
      if (!refused) timer = setTimeout(connect, RETRY_MS[failures++] ?? RETRY_MS.at(-1));
    };
  };
  connect();
  return () => {
    clearTimeout(timer);
    socket.onclose = socket.onmessage = null;
    socket.onopen = () => socket.close();
    if (socket.readyState === WebSocket.OPEN) socket.close();
  };
}
