import { useMutation } from "@tanstack/react-query";
import { Lightbulb } from "lucide-react";
import { api, ApiError, unwrap, type Schemas } from "../api/client";
import { useStored } from "../lib/stored";
import { Button, Notice, toast, toastError } from "../ui";

/** A fact that the model would like remembered. Only a person can make it so. */
export function Proposal({ memory }: { memory: Schemas["Memory"] }) {
  const [isSettled, settle] = useStored(`settled.${memory.id}`);
  const decide = useMutation({
    mutationFn: (accepts: boolean) => {
      const params = { path: { id: memory.id } };
      return unwrap(
        accepts
          ? api.POST("/api/v1/memories/{id}/approve", { params })
          : api.DELETE("/api/v1/memories/{id}", { params }),
      );
    },
    onSuccess: (_, accepts) => {
      settle("yes");
      if (accepts) toast("Remembered");
    },
    onError: (error) =>
      error instanceof ApiError && error.status === 404 ? settle("yes") : toastError(error),
  });
  if (isSettled) return null;
  return (
    <Notice icon={Lightbulb} title="Remember this for next time?">
      <p>{memory.text}</p>
      <div className="row notice-actions">
        <Button small disabled={decide.isPending} onClick={() => decide.mutate(true)}>
          Remember
        </Button>
        <Button
          small
          variant="ghost"
          disabled={decide.isPending}
          onClick={() => decide.mutate(false)}
        >
          No
        </Button>
      </div>
    </Notice>
  );
}
