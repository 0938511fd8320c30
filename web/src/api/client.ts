import { QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

export const api = createClient<paths>();

export class ApiError extends Error {
  constructor(
    /** 0 when no reply came. */
    readonly status: number,
    readonly code: string,
    message: string,
    /** The field at fault. */
    readonly param?: string,
  ) {
    super(message);
  }

  static unreachable() {
    return new ApiError(
      0,
      "unreachable",
      "Querent cannot be reached. Check your connection, then try again.",
    );
  }

  /** A proxy's error has no body of ours. */
  static of(status: number, body: unknown) {
    if (status === 401)
      void queryClient.invalidateQueries({ queryKey: ["session"] }, { cancelRefetch: false });
    const error = (body as Partial<Schemas["ErrorBody"]> | null | undefined)?.error;
    return error?.message
      ? new ApiError(status, error.code, error.message, error.param ?? undefined)
      : new ApiError(
          status,
          "bad_reply",
          `The server replied with error ${status}. Try again in a moment.`,
        );
  }
}

/** The body of a call to `api`, or else an `ApiError`. */
export async function unwrap<T>(
  call: Promise<{ data?: T; error?: unknown; response: Response }>,
): Promise<T> {
  const { data, error, response } = await call.catch((cause: unknown) => {
    throw cause instanceof DOMException && cause.name === "AbortError"
      ? cause
      : ApiError.unreachable();
  });
  if (!response.ok) throw ApiError.of(response.status, error);
  return data as T;
}

export const queryClient = new QueryClient({
  defaultOptions: {
    // The server may be on this machine, so being offline says nothing.
    queries: { networkMode: "always", refetchOnReconnect: true, staleTime: 10_000, retry: false },
    mutations: { networkMode: "always" },
  },
});
