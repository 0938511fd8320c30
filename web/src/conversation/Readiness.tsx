import { useMutation, useQuery } from "@tanstack/react-query";
import { Download, ScanSearch } from "lucide-react";
import { api, queryClient, unwrap } from "../api/client";
import { formatBytes, sentence } from "../lib/words";
import { Button, Notice, Progress, toastError } from "../ui";

const POLL_MILLISECONDS = 1000;

/** Nothing, once the model is ready. */
export function ModelReadiness() {
  const { data: model } = useQuery({
    queryKey: ["model"],
    queryFn: () => unwrap(api.GET("/api/v1/model")),
    staleTime: 0,
    refetchInterval: ({ state }) =>
      ["downloading", "preparing"].includes(state.data?.state ?? "") && POLL_MILLISECONDS,
  });
  const prepare = useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/model/prepare")),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["model"] }),
    onError: toastError,
  });
  if (!model || model.state === "ready") return null;
  const button = (label: string) => (
    <Button small busy={prepare.isPending} onClick={() => prepare.mutate()}>
      {label}
    </Button>
  );
  if (model.state === "failed")
    return (
      <Notice tone="bad" title="The model could not be prepared" action={button("Try again")}>
        {sentence(model.message ?? "")}
      </Notice>
    );
  if (model.state === "absent") {
    return (
      <Notice
        icon={Download}
        title="The model needs a one-time download"
        action={button("Download")}
      >
        <span className="muted">
          It runs on the server, so your data stays there. Your first question starts the download
          too.
        </span>
      </Notice>
    );
  }
  const isDownloading = model.state === "downloading";
  const title = isDownloading ? "Downloading the model" : "Preparing the model";
  return (
    <Notice icon={Download} title={title}>
      <div className="stack tight">
        <span className="muted">
          {isDownloading && model.total
            ? `${formatBytes(model.done ?? 0)} of ${formatBytes(model.total)}. `
            : ""}
          This happens once. You can carry on meanwhile.
        </span>
        <Progress label={title} done={model.done} total={model.total} />
      </div>
    </Notice>
  );
}

/** Nothing, once the source is indexed. */
export function SourceReadiness({ source }: { source: string }) {
  const { data: indexing } = useQuery({
    queryKey: ["indexing", source],
    queryFn: async () =>
      (await unwrap(api.GET("/api/v1/sources/{source}", { params: { path: { source } } })))
        .indexing,
    refetchInterval: ({ state }) => state.data?.state === "indexing" && POLL_MILLISECONDS,
    refetchOnWindowFocus: false,
  });
  if (indexing?.state === "failed")
    return (
      <Notice tone="warn" title={`${source} could not be indexed`}>
        Questions are still answered, though tables are found by their words alone. Retry the job in
        Settings.
      </Notice>
    );
  if (indexing?.state !== "indexing") return null;
  return (
    <Notice icon={ScanSearch} title={`Indexing ${source}`}>
      <div className="stack tight">
        <span className="muted">
          This helps to find the right tables by meaning. You can ask meanwhile.
        </span>
        <Progress label="Indexing" done={indexing.done} total={indexing.total} />
      </div>
    </Notice>
  );
}
