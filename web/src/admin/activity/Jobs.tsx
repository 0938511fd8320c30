import { useQuery } from "@tanstack/react-query";
import { CircleCheck, RotateCw, Trash2 } from "lucide-react";
import { api, unwrap, type Schemas } from "../../api/client";
import { counted, formatMoment, sentence } from "../../lib/words";
import {
  ActionButton,
  Confirm,
  EmptyCard,
  Item,
  Items,
  reload,
  Section,
  useDialog,
  useMore,
} from "../../manage";
import { Badge, IconButton, Loaded, Notice } from "../../ui";
import { labelOf } from "./parts";

type Job = Schemas["JobSummary"];

const KINDS: Record<string, string> = {
  index: "Build the search index",
  reflect: "Learn from a repair",
};

const STATES = {
  dead: { label: "Failed", tone: "bad", order: 0 },
  running: { label: "Running", tone: "accent", order: 1 },
  waiting: { label: "Waiting", tone: "neutral", order: 2 },
} as const;

const about = ({ id }: Job) => ({ params: { path: { id } } });

const retry = (job: Job) =>
  unwrap(api.POST("/api/v1/jobs/{id}/retry", about(job))).finally(() => reload(["jobs"]));

const remove = (job: Job) =>
  unwrap(api.DELETE("/api/v1/jobs/{id}", about(job))).finally(() => reload(["jobs"]));

export function Jobs() {
  const { dialog, open, close } = useDialog();
  const jobs = useQuery({
    queryKey: ["jobs"],
    staleTime: 0,
    refetchInterval: 5000,
    queryFn: async () =>
      (await unwrap(api.GET("/api/v1/jobs"))).jobs.sort(
        (one, other) => STATES[one.state].order - STATES[other.state].order,
      ),
  });
  const [shown, more] = useMore(jobs.data ?? []);

  const item = (job: Job) => {
    const { label, tone } = STATES[job.state];
    const title = KINDS[job.kind] ?? labelOf(job.kind);
    const confirm = (
      <Confirm
        title="Remove this job?"
        quote={`${title}, for ${job.source}`}
        verb="Remove"
        action={() => remove(job)}
        done="The job is removed"
        onClose={close}
      >
        Its work is left undone.
      </Confirm>
    );
    const actions = job.state !== "running" && (
      <>
        <ActionButton icon={RotateCw} action={() => retry(job)} done="It will run in a moment">
          {job.state === "dead" ? "Try again" : "Run now"}
        </ActionButton>
        <IconButton small icon={Trash2} label={`Remove: ${title}`} onClick={() => open(confirm)} />
      </>
    );
    const facts = [
      job.source,
      `added ${formatMoment(job.created_at)}`,
      job.attempts > 0 && `failed ${counted(job.attempts, "time")}`,
      job.state === "waiting" && `due ${formatMoment(job.run_at)}`,
    ];
    return (
      <Item
        key={job.id}
        title={<strong>{title}</strong>}
        badges={<Badge tone={tone}>{label}</Badge>}
        actions={actions}
      >
        <p className="muted small">{facts.filter(Boolean).join(" · ")}</p>
        {job.last_error && <Notice tone="warn">{sentence(job.last_error)}</Notice>}
      </Item>
    );
  };
  return (
    <Section
      title="Jobs"
      description="Work in the background, such as building a search index. A job that keeps failing waits here for you."
    >
      <Loaded query={jobs}>
        {() =>
          shown.length > 0 ? (
            <Items>{shown.map(item)}</Items>
          ) : (
            <EmptyCard icon={CircleCheck} title="All done">
              No job has failed, and none is waiting.
            </EmptyCard>
          )
        }
      </Loaded>
      {more}
      {dialog}
    </Section>
  );
}
