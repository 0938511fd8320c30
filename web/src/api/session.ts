import { useQuery } from "@tanstack/react-query";
import { readStored, writeStored } from "../lib/stored";
import { api, unwrap } from "./client";

/** How one can sign in here, and who has. */
export function useSignIn() {
  return useQuery({
    queryKey: ["session"],
    staleTime: 60_000,
    queryFn: async () => {
      const methods = await unwrap(api.GET("/api/v1/auth/methods"));
      if (methods.me) await claimTab(methods.me.name);
      return methods;
    },
  });
}

/** For the pages behind sign-in. `isOpen` is a server that has no users. */
export function useSession() {
  const { me, required } = useSignIn().data ?? {};
  return { name: me?.name ?? "", isAdmin: me?.is_admin ?? false, isOpen: !required, me };
}

export async function signOut() {
  await unwrap(api.POST("/api/v1/auth/logout"));
  await startAfresh("/");
}

/** What one person typed or fetched outlasts their session, but never reaches the next person. */
async function claimTab(name: string) {
  const owner = readStored("owner", "tab");
  if (owner && owner !== name) await startAfresh();
  writeStored("owner", name, "tab");
}

function startAfresh(path?: string): Promise<never> {
  try {
    sessionStorage.clear();
  } catch {
    // Storage is forbidden, so it holds nothing.
  }
  if (path) location.assign(path);
  else location.reload();
  return new Promise(() => undefined);
}
