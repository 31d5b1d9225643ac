import { Button, Group, Select } from "@mantine/core";
import { api } from "@/api/client";
import type { Role } from "@/api/types";
import { ROLES, useProject } from "@/app/context";
import { useMembers } from "@/app/lists";
import { Card } from "@/ui/Card";
import { capitalise } from "@/ui/format";
import { Person } from "@/ui/Person";

const ROLE_CHOICES = ROLES.map((value) => ({ value, label: capitalise(value) }));

export function Members() {
  const project = useProject();
  const members = useMembers().data ?? [];
  const users = api.useQuery("get", "/api/users/").data ?? [];
  const put = api.useMutation("put", "/api/projects/{project_id}/members/{user_id}/");
  const remove = api.useMutation("delete", "/api/projects/{project_id}/members/{user_id}/");
  const paramsOf = (userId: number) => ({ path: { project_id: project.id, user_id: userId } });
  const setRole = (userId: number, role: Role) => put.mutate({ params: paramsOf(userId), body: { role } });
  const others = users.filter(
    ({ id, is_active }) => is_active && !members.some(({ user }) => user.id === id),
  );
  return (
    <Card
      title="Members"
      lead="Annotators label frames. Reviewers also correct and approve tracks. Supervisors also manage the project and sign off."
    >
      {members.map(({ user, role }) => (
        <Group key={user.id} gap="xs" wrap="nowrap">
          <Person user={user} />
          <Select
            aria-label={`Role of ${user.display_name}`}
            data={ROLE_CHOICES}
            value={role}
            onChange={(chosen) => setRole(user.id, chosen as Role)}
            size="xs"
            w={130}
            ml="auto"
          />
          <Button
            size="xs"
            variant="subtle"
            color="gray"
            aria-label={`Remove ${user.display_name}`}
            onClick={() => remove.mutate({ params: paramsOf(user.id) })}
          >
            Remove
          </Button>
        </Group>
      ))}
      <Select
        key={members.length}
        aria-label="Add a member"
        placeholder="Add a member"
        searchable
        nothingFoundMessage="No one else. An administrator invites people under People."
        data={others.map(({ id, display_name }) => ({ value: String(id), label: display_name }))}
        value={null}
        onChange={(id) => setRole(Number(id), "annotator")}
      />
    </Card>
  );
}
