import { Alert, Badge, Button, Group, Paper, SimpleGrid, Text, Textarea, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconPlus } from "@tabler/icons-react";
import { Link, useNavigate } from "react-router";
import { api, client, dataOf, ofProject, refresh } from "@/api/client";
import type { Project } from "@/api/types";
import { useUser } from "@/app/context";
import { projectLink } from "@/app/links";
import { BinButtons } from "@/ui/Bin";
import { FormDialog } from "@/ui/FormDialog";
import { capitalise, dateTime } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { SectionTitle } from "@/ui/Section";
import { DemoButton, DemoOffer } from "./DemoOffer";
import classes from "./Projects.module.css";

const AWAIT_MEMBERSHIP_MS = 10_000;

export default function Projects() {
  const user = useUser();
  const projects = api.useQuery("get", "/api/projects/", undefined, {
    refetchInterval: ({ state }) => !state.data?.length && AWAIT_MEMBERSHIP_MS,
  });
  const [creating, { open, close }] = useDisclosure();
  const hasAny = Boolean(projects.data?.length);
  const actions = (
    <>
      {hasAny && <DemoButton variant="subtle" color="gray" />}
      <Button variant={hasAny ? "filled" : "default"} leftSection={<IconPlus size={16} />} onClick={open}>
        New project
      </Button>
    </>
  );
  return (
    <Page
      title="Projects"
      lead="A project holds the footage, labels and models of one material or experiment."
      actions={actions}
    >
      <Loaded query={projects}>
        {(list) =>
          list.length === 0 ? (
            <>
              {!user.is_administrator && (
                <Alert color="gray">
                  You are in no project yet. To join your team's, ask its supervisor to add you under its
                  Settings. It then appears here.
                </Alert>
              )}
              <DemoOffer />
            </>
          ) : (
            <SimpleGrid cols={{ base: 1, sm: 2, md: 3 }}>
              {list.map((project) => (
                <ProjectCard key={project.id} project={project} />
              ))}
            </SimpleGrid>
          )
        }
      </Loaded>
      <BinnedProjects />
      {creating && <NewProject onClose={close} />}
    </Page>
  );
}

function BinnedProjects() {
  const binned = api.useQuery("get", "/api/bin/").data;
  const changed = () => refresh("/api/bin/", "/api/projects/");
  if (!binned?.length) return null;
  return (
    <Paper component="section" aria-label="Bin" withBorder p="md" mt="lg">
      <SectionTitle>Bin</SectionTitle>
      {binned.map(({ id, name }) => (
        <Group key={id} gap="xs" mt="xs">
          <Text flex={1} truncate>
            {name}
          </Text>
          <BinButtons
            name={name}
            consequence="Its footage, labels, models, results and reports are erased."
            restore={() => client.POST("/api/bin/{project_id}/", ofProject(id)).then(changed)}
            erase={() => client.DELETE("/api/bin/{project_id}/", ofProject(id)).then(changed)}
          />
        </Group>
      ))}
    </Paper>
  );
}

function ProjectCard({ project }: { project: Project }) {
  return (
    <Paper component={Link} to={projectLink(project.id)} withBorder p="md" className={classes.card}>
      <Text fw={600} size="lg" truncate>
        {project.name}
      </Text>
      <Text size="sm" c="dimmed" lineClamp={2}>
        {project.description}
      </Text>
      <Group justify="space-between" mt="auto" pt="xs">
        <Badge color="gray">{capitalise(project.role)}</Badge>
        <Text size="xs" c="dimmed">
          {dateTime(project.created_at)}
        </Text>
      </Group>
    </Paper>
  );
}

function NewProject({ onClose }: { onClose(): void }) {
  const navigate = useNavigate();
  const create = async ({ name, description }: Record<string, string>) => {
    const project = await dataOf(client.POST("/api/projects/", { body: { name, description } }));
    await navigate(projectLink(project.id));
  };
  return (
    <FormDialog title="New project" action="Create project" onSubmit={create} onClose={onClose}>
      <TextInput name="name" label="Name" placeholder="Gravel on the shaking table" data-autofocus required />
      <Textarea name="description" label="Description" placeholder="Optional" rows={3} />
    </FormDialog>
  );
}
