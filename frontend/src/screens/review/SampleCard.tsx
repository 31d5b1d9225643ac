import { Badge, CloseButton, Group, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { count, quantity } from "@/ui/format";
import { KeyButton } from "@/ui/KeyButton";
import { useShortcuts } from "@/ui/shortcuts";
import { LifeStrip } from "./Strips";
import type { Check, Sampling } from "./useSampling";

export function SampleCard({ sampling, check }: { sampling: Sampling; check: Check }) {
  const { sample, population, upper_error_rates } = check.drawn;
  const track = sample.at(check.wrong.length);
  const wrong = check.wrong.filter(Boolean).length;
  const { mutate, isPending } = useMutation({ mutationFn: sampling.approve });
  const finish = () => isPending || mutate(check);
  const answer = (isWrong: boolean) => (event: KeyboardEvent) => event.repeat || sampling.answer(isWrong);
  const done = track === undefined;
  useShortcuts("The sample", [
    { keys: ["v"], label: "This chain is right", run: answer(false), disabled: done },
    { keys: ["j"], label: "This chain is wrong", run: answer(true), disabled: done },
    { keys: ["["], label: "Back to the one before", run: sampling.back },
    { keys: ["Enter"], label: "Approve", run: (event) => event.repeat || finish(), disabled: !done },
  ]);
  return (
    <>
      <Group gap="xs" wrap="nowrap" h={20}>
        <Badge>Random sample</Badge>
        <Text size="xs" c="dimmed" ml="auto">
          {Math.min(check.wrong.length + 1, sample.length)} of {sample.length}
        </Text>
        <CloseButton size="sm" aria-label="Stop without approving" onClick={sampling.stop} />
      </Group>
      {done ? (
        <>
          <Text size="sm">
            {wrong} of {count(sample.length, "chain")} {wrong === 1 ? "was" : "were"} wrong
            {wrong > 0 && ", and will be rejected"}. With 95% confidence, at most{" "}
            <b>{quantity(100 * upper_error_rates[wrong], "%", 1)}</b> of the chains that you now approve are
            wrong.
          </Text>
          <Group mt="auto" gap={6} wrap="nowrap">
            <KeyButton keys="Enter" variant="filled" flex={1} loading={isPending} onClick={finish}>
              Approve {count(population.length - wrong, "chain")}
            </KeyButton>
            <KeyButton keys="[" onClick={sampling.back}>
              Back
            </KeyButton>
          </Group>
        </>
      ) : (
        <>
          <Text size="sm" mih={35} lh={1.35}>
            Is track {track} one grain throughout, with no slip in its place or its angle?
          </Text>
          <LifeStrip id={track} />
          <Group mt="auto" gap={6} grow>
            <KeyButton keys="v" variant="filled" onClick={() => sampling.answer(false)}>
              Right
            </KeyButton>
            <KeyButton keys="j" onClick={() => sampling.answer(true)}>
              Wrong
            </KeyButton>
          </Group>
        </>
      )}
    </>
  );
}
