import { useQuery } from "@tanstack/react-query";
import { CornerDownRight } from "lucide-react";
import { useLocation } from "wouter";
import { api, unwrap } from "../api/client";
import { useCurrentSource, useSources, type Source } from "../api/sources";
import { ConnectPage } from "../connect/ConnectPage";
import { messageOf } from "../lib/words";
import { SourcePicker } from "../shell/SourcePicker";
import { Button, ErrorState, Notice, Skeleton, useTitle } from "../ui";
import { Composer } from "./Composer";
import { startConversation } from "./live";
import { conversationPath } from "./queries";
import { ModelReadiness, SourceReadiness } from "./Readiness";

export function HomePage() {
  const sources = useSources();
  const [source] = useCurrentSource();
  if (source) return <NewQuestion source={source} />;
  if (sources.data) return <ConnectPage />;
  if (sources.error)
    return <ErrorState error={sources.error} onRetry={() => void sources.refetch()} />;
  return (
    <div className="home">
      <Skeleton />
    </div>
  );
}

function NewQuestion({ source: { name, description } }: { source: Source }) {
  const [, navigate] = useLocation();
  useTitle(undefined);
  const ask = (question: string) => navigate(conversationPath(startConversation(name, question)));
  return (
    <div className="home">
      <header>
        <h1>What would you like to know?</h1>
        <p className="muted">
          {description || "Ask in plain words. Each answer is checked against your data."}
        </p>
      </header>
      <Composer draftKey="draft" placeholder={`Ask about ${name}`} onAsk={ask}>
        <SourcePicker small variant="ghost" />
      </Composer>
      <Suggestions source={name} onAsk={ask} />
      <ModelReadiness />
      <SourceReadiness source={name} />
    </div>
  );
}

function Suggestions({ source, onAsk }: { source: string; onAsk: (question: string) => void }) {
  const { data, error, refetch } = useQuery({
    queryKey: ["suggestions", source],
    staleTime: 300_000,
    queryFn: () =>
      unwrap(api.GET("/api/v1/sources/{source}/suggestions", { params: { path: { source } } })),
  });
  if (data) {
    return (
      <ul className="suggestions" aria-label="Suggested questions">
        {data.questions.slice(0, 5).map((question) => (
          <li key={question}>
            <button type="button" onClick={() => onAsk(question)}>
              <CornerDownRight aria-hidden />
              {question}
            </button>
          </li>
        ))}
      </ul>
    );
  }
  if (!error)
    return (
      <div className="suggestions">
        <Skeleton lines={4} />
      </div>
    );
  return (
    <Notice
      tone="warn"
      title={`${source} could not be read`}
      action={
        <Button small onClick={() => void refetch()}>
          Try again
        </Button>
      }
    >
      {messageOf(error)}
    </Notice>
  );
}
