import { Text } from "@mantine/core";
import { distinctColour } from "@/canvas/colours";
import { useDesk } from "./context";
import classes from "./Review.module.css";
import type { Suspect } from "./state";
import { tracksShown } from "./useQueue";
import { useRested } from "./useRested";
import type { ReviewState } from "./useReview";

const TILES_ACROSS = 6;

function stripUrl({ run, rows }: ReviewState, tracks: number[], moment = ""): string {
  const versions = tracks.map((id) => rows.get(id)?.version ?? 0);
  return `/api/runs/${run.id}/review/strip.jpg?tracks=${tracks}&versions=${versions}${moment}`;
}

export const lifeStrip = (review: ReviewState, id: number) => stripUrl(review, [id]);

export function momentStrip(review: ReviewState, suspect: Suspect): string {
  return stripUrl(review, tracksShown(suspect), `&before=${suspect.before}&after=${suspect.after}`);
}

export function prefetchPicture(url: string): void {
  new Image().src = url;
}

function StripImage({ url, alt }: { url: string; alt: string }) {
  return useRested(url) && <img key={url} src={url} alt={alt} />;
}

export function MomentStrip({ suspect }: { suspect: Suspect }) {
  const desk = useDesk();
  const tracks = tracksShown(suspect);
  const url = momentStrip(desk, suspect);
  const lone = tracks.length === 1;
  const lasts = suspect.kind !== "gap" && suspect.after - suspect.before > 1;
  return (
    <div className={classes.moment}>
      <span />
      <Text size="xs" c="dimmed" className={classes.captions}>
        <span>{suspect.before >= 0 && `Up to frame ${suspect.before}`}</span>
        <span>{suspect.after <= desk.player.lastFrame && `From frame ${suspect.after}`}</span>
      </Text>
      <div className={classes.names}>
        {tracks.map((id, index) => (
          <span key={id} style={{ color: distinctColour(index) }}>
            {id}
          </span>
        ))}
        {lone && <span className={classes.aside}>{lasts ? "During" : "All"}</span>}
      </div>
      <div
        className={`${classes.strip} ${classes.divided}`}
        style={{ aspectRatio: TILES_ACROSS / Math.max(tracks.length, 2) }}
        data-lone={lone}
      >
        <StripImage url={url} alt="The grains before and after, turned to the same angle" />
      </div>
    </div>
  );
}

export function LifeStrip({ id }: { id: number }) {
  const url = lifeStrip(useDesk(), id);
  return (
    <div>
      <div className={classes.strip} style={{ aspectRatio: TILES_ACROSS / 2 }}>
        <StripImage url={url} alt="The grain from its first frame to its last" />
      </div>
      <Text size="xs" c="dimmed" mt={3}>
        First frame to last, turned back: a right chain stands still.
      </Text>
    </div>
  );
}
