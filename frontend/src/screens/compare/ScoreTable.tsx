import { Alert, Paper, Table, Text } from "@mantine/core";
import { SectionTitle } from "@/ui/Section";
import { bestShown, type Entry, type Score, SECTIONS } from "./scores";

export function ScoreTable({ entries }: { entries: Entry[] }) {
  const notes = [...new Set(entries.flatMap((entry) => entry.notes))];
  const sections = Object.entries(SECTIONS)
    .map(([title, all]) => ({
      title,
      scores: all.filter(({ key }) => entries.some(({ scores }) => scores[key] != null)),
    }))
    .filter(({ scores }) => scores.length > 0);
  return (
    <>
      {notes.length > 0 && (
        <Alert color="yellow" p="sm">
          {notes.map((note) => (
            <div key={note}>{note}</div>
          ))}
        </Alert>
      )}
      <Paper withBorder>
        <Table.ScrollContainer minWidth={360 + 130 * entries.length} type="native">
          <Table aria-label="Scores" borderColor="dark.5" verticalSpacing={3} highlightOnHover>
            <Table.Thead>
              <Table.Tr>
                <Table.Td />
                {entries.map(({ name, method }, at) => (
                  // biome-ignore lint/suspicious/noArrayIndexKey: two models may share a name, and the order is fixed.
                  <Table.Th key={at} scope="col" ta="right" py="xs">
                    <Text size="sm" fw={600} c="bright">
                      {name}
                    </Text>
                    <Text size="xs">{method}</Text>
                  </Table.Th>
                ))}
              </Table.Tr>
            </Table.Thead>
            {sections.map(({ title, scores }) => (
              <Table.Tbody key={title}>
                <Table.Tr>
                  <Table.Td colSpan={entries.length + 1} pt="sm">
                    <SectionTitle>{title}</SectionTitle>
                  </Table.Td>
                </Table.Tr>
                {scores.map((score) => (
                  <ScoreRow key={score.key} score={score} entries={entries} />
                ))}
              </Table.Tbody>
            ))}
          </Table>
        </Table.ScrollContainer>
      </Paper>
    </>
  );
}

function ScoreRow({ score, entries }: { score: Score; entries: Entry[] }) {
  const best = bestShown(score, entries);
  return (
    <Table.Tr>
      <Table.Td>
        {score.name}
        <Text span size="xs" c="dimmed" ml="xs">
          {score.about}
        </Text>
      </Table.Td>
      {entries
        .map(({ scores }) => score.show(scores[score.key]))
        .map((text, at) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: as in the headings.
          <Table.Td key={at} ta="right" {...(text === best && { c: "accent.4", fw: 700, title: "The best" })}>
            {text}
          </Table.Td>
        ))}
    </Table.Tr>
  );
}
