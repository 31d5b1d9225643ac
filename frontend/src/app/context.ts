import { type Context, createContext, use } from "react";
import type { ProjectFeed } from "@/api/projectFeed";
import type { Project, Role, User, Video } from "@/api/types";

export const UserContext = createContext<User | null>(null);
export const ProjectContext = createContext<Project | null>(null);
export const FeedContext = createContext<ProjectFeed | null>(null);
export const VideoContext = createContext<Video | null>(null);

function useProvided<Value>(context: Context<Value | null>): Value {
  const value = use(context);
  if (value === null) throw new Error("This screen is declared in the wrong scope.");
  return value;
}

export const useUser = () => useProvided(UserContext);
export const useProject = () => useProvided(ProjectContext);
export const useFeed = () => useProvided(FeedContext);
export const useVideo = () => useProvided(VideoContext);

export const ROLES: Role[] = ["annotator", "reviewer", "supervisor"];

export const covers = (held: Role, needed: Role) => ROLES.indexOf(held) >= ROLES.indexOf(needed);

/** Whether the user has at least this role in the project. It only hides buttons; the server decides. */
export const useHasRole = (needed: Role) => covers(useProject().role, needed);

/** Anyone may change or cancel what they started themselves, and a supervisor anything. */
export function useMayChange(): (made: { created_by: number | null }) => boolean {
  const [user, supervises] = [useUser(), useHasRole("supervisor")];
  return ({ created_by }) => supervises || created_by === user.id;
}
