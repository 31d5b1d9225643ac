import { Modal, Text } from "@mantine/core";
import { useBlocker } from "react-router";
import { Form } from "@/ui/Form";

/** Labels save by themselves, so people expect that here too, and would go on to measure in the wrong units. */
export function LeaveGuard() {
  const blocker = useBlocker(
    ({ currentLocation, nextLocation }) => currentLocation.pathname !== nextLocation.pathname,
  );
  if (blocker.state !== "blocked") return null;
  return (
    <Modal opened onClose={blocker.reset} title="The calibration is not saved">
      <Form
        mutation={{ isPending: false, error: null }}
        action="Leave without saving"
        danger
        onSubmit={blocker.proceed}
        onCancel={blocker.reset}
      >
        <Text size="sm">
          Measurements use the saved calibration. To keep your changes, cancel and press Save.
        </Text>
      </Form>
    </Modal>
  );
}
