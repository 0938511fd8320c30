import { useMutation, useQuery } from "@tanstack/react-query";
import { Lightbulb } from "lucide-react";
import { api, ApiError, queryClient, unwrap, type Schemas } from "../api/client";
import { Button, Notice, toast, toastError } from "../ui";

/** A fact that the model would like remembered. Only a person can make it so. */
export function Proposal({ memory }: { memory: Schemas["Memory"] }) {
  // The answer holds it as it was proposed. It may have been settled since, on any page.
  const { data: isOpen } = useQuery({
    queryKey: ["memories", { proposal: memory.id }],
    staleTime: 0,
    queryFn: async () => {
      const { memories } = await unwrap(api.GET("/api/v1/memories"));
      return memories.some((it) => it.id === memory.id && !it.approved);
    },
  });
  const settle = () => queryClient.invalidateQueries({ queryKey: ["memories"] });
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
      if (accepts) toast("Remembered");
      return settle();
    },
    onError: (error) =>
      error instanceof ApiError && error.status === 404 ? settle() : toastError(error),
  });
  if (!isOpen) return null;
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
