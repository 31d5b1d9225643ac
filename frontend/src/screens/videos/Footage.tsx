import { Button, Modal, SimpleGrid, TextInput, Title } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconFileImport, IconPlayerPlay, IconPlus, IconSearch } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "react-router";
import { useProject } from "@/app/context";
import { projectLink } from "@/app/links";
import { useVideos } from "@/app/lists";
import { BatchDialog } from "@/screens/analyse/BatchDialog";
import { BatchProgress } from "@/screens/analyse/BatchProgress";
import { WaitingFrames } from "@/screens/work/WaitingFrames";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { AddFootage } from "./AddFootage";
import { Arriving } from "./Arriving";
import { ServerFolderButton } from "./ServerFolder";
import { PhotoTile, VideoRow } from "./VideoRow";

const SEARCH_FROM = 8;

export default function Footage() {
  const project = useProject();
  const videos = useVideos();
  const [adding, add] = useDisclosure();
  const [batching, batch] = useDisclosure();
  const [search, setSearch] = useState("");
  const all = videos.data ?? [];
  const found = all.filter(({ name, tags }) =>
    [name, ...tags].join(" ").toLowerCase().includes(search.toLowerCase()),
  );
  const photos = found.filter(({ kind }) => kind === "photo");
  const actions = (
    <>
      {(all.length >= SEARCH_FROM || search) && (
        <TextInput
          aria-label="Search"
          placeholder="Name or tag"
          leftSection={<IconSearch size={15} />}
          w={180}
          value={search}
          onChange={(event) => setSearch(event.currentTarget.value)}
        />
      )}
      {found.length > 1 && (
        <Button variant="default" leftSection={<IconPlayerPlay size={16} />} onClick={batch.open}>
          Analyse all
        </Button>
      )}
      <Button
        variant="default"
        leftSection={<IconFileImport size={16} />}
        component={Link}
        to={projectLink(project.id, "labels")}
      >
        Import labels
      </Button>
      <ServerFolderButton />
      {all.length > 0 && (
        <Button leftSection={<IconPlus size={16} />} onClick={add.open}>
          Add footage
        </Button>
      )}
    </>
  );
  return (
    <Page title="Footage" lead={project.description} actions={actions}>
      <WaitingFrames />
      <Arriving onResume={add.open} />
      <BatchProgress />
      <Loaded query={videos}>{(list) => list.length === 0 && !adding && <AddFootage />}</Loaded>
      {search && found.length === 0 && (
        <EmptyState icon={IconSearch} title="Nothing found">
          No name or tag holds “{search}”.
        </EmptyState>
      )}
      <Paged list={found.filter(({ kind }) => kind !== "photo")} size={20}>
        {(page) => page.map((video) => <VideoRow key={video.id} video={video} />)}
      </Paged>
      {photos.length > 0 && (
        <Title order={2} mt="sm">
          Photographs
        </Title>
      )}
      <Paged list={photos} size={48}>
        {(page) => (
          <SimpleGrid cols={{ base: 3, md: 6 }} spacing="sm">
            {page.map((photo) => (
              <PhotoTile key={photo.id} photo={photo} />
            ))}
          </SimpleGrid>
        )}
      </Paged>
      <Modal opened={adding} onClose={add.close} title="Add footage" size="lg">
        <AddFootage onStarted={add.close} />
      </Modal>
      {batching && <BatchDialog videos={found} onClose={batch.close} />}
    </Page>
  );
}
