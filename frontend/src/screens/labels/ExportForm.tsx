import { Anchor, Button, Group, Radio, Stack } from "@mantine/core";
import { useEffect, useRef, useState } from "react";
import { api, INLINE_ERROR, ofProject, type Schemas } from "@/api/client";
import { useProject } from "@/app/context";
import { isActive, useJob } from "@/app/events";
import { JobProgress } from "@/app/JobProgress";
import { useUrlNumber } from "@/app/url";
import { ErrorNote } from "@/ui/Form";
import { FootageSelect } from "./FootageSelect";

type Format = Schemas["NewExportRequest"]["format"];

const FORMATS: Record<Format, [name: string, keeps: string]> = {
  labelme: ["LabelMe", "Everything, with a picture for each frame. Nothing is lost."],
  coco: ["COCO", "Outlines and classes, with the pictures. No axes."],
  ytvis: ["YouTube-VIS", "Outlines as tracks through the labelled frames. No axes."],
  mot: ["MOT", "A box and an identity for each grain. No outlines or axes."],
};

/** Exports a dataset, or else the labels as they are now. The download starts by itself. */
export function ExportForm({ dataset = null }: { dataset?: number | null }) {
  const project = useProject();
  const [video, setVideo] = useState(useUrlNumber("video")[0]);
  const [format, setFormat] = useState<Format>("labelme");
  const start = api.useMutation("post", "/api/projects/{project_id}/exports/", INLINE_ERROR);
  const job = useJob(start.data?.job);
  const link = useRef<HTMLAnchorElement>(null);
  const finished = job?.state === "done" ? start.data : undefined;
  useEffect(() => {
    if (finished) link.current?.click();
  }, [finished]);
  return (
    <Stack gap="sm">
      <Radio.Group aria-label="Format" value={format} onChange={(value) => setFormat(value as Format)}>
        <Stack gap="xs">
          {Object.entries(FORMATS).map(([value, [name, keeps]]) => (
            <Radio key={value} value={value} label={name} description={keeps} />
          ))}
        </Stack>
      </Radio.Group>
      {dataset === null && (
        <FootageSelect label="Footage" none="The whole project" value={video} onChange={setVideo} />
      )}
      <ErrorNote error={start.error} />
      {job && !finished && <JobProgress job={job} />}
      <Group justify="flex-end" wrap="nowrap">
        {finished && (
          <Anchor
            ref={link}
            href={`/api/exports/${finished.id}/labels.zip`}
            download
            size="sm"
            mr="auto"
            truncate
          >
            {finished.file_name}
          </Anchor>
        )}
        <Button
          flex="none"
          loading={start.isPending}
          disabled={isActive(job)}
          onClick={() => start.mutate({ ...ofProject(project.id), body: { format, video, dataset } })}
        >
          Export
        </Button>
      </Group>
    </Stack>
  );
}
