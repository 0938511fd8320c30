import { useMutation } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { useState } from "react";
import { api, queryClient, unwrap } from "../api/client";
import { Button, ErrorNotice, Notice, TextField, useTitle } from "../ui";
import { Logo } from "./Logo";

const PROVIDER_ERRORS = new Map([
  ["forbidden", "Your account is not in a group that may use Querent. Ask an admin for access."],
  ["provider_unavailable", "The sign-in provider cannot be reached. Try again in a moment."],
]);

export function SignIn({ password: takesPassword, oidc }: { password: boolean; oidc: boolean }) {
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  useTitle("Sign in");
  const signIn = useMutation({
    mutationFn: () =>
      unwrap(api.POST("/api/v1/auth/login", { body: { name: name.trim(), password } })),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["session"] }),
  });
  const providerError = new URLSearchParams(location.search).get("sign_in_error");
  return (
    <main className="sign-in">
      <Logo size={40} />
      <h1>Sign in to Querent</h1>
      <div className="card stack">
        {providerError && signIn.isIdle && (
          <Notice tone="bad">
            {PROVIDER_ERRORS.get(providerError) ?? "Signing in did not work. Try again."}
          </Notice>
        )}
        {oidc && (
          <a
            className={takesPassword ? "button" : "button primary"}
            href={`/api/v1/auth/oidc/login?next=${encodeURIComponent(location.pathname)}`}
          >
            <KeyRound aria-hidden />
            Continue with single sign-on
          </a>
        )}
        {oidc && takesPassword && <p className="or">or</p>}
        {takesPassword && (
          <form
            className="stack"
            onSubmit={(event) => {
              event.preventDefault();
              signIn.mutate();
            }}
          >
            <TextField
              label="Username"
              required
              autoFocus
              autoComplete="username"
              autoCapitalize="off"
              spellCheck={false}
              value={name}
              onChange={(event) => setName(event.target.value)}
            />
            <TextField
              label="Password"
              type="password"
              required
              autoComplete="current-password"
              value={password}
              onChange={(event) => setPassword(event.target.value)}
            />
            <ErrorNotice error={signIn.error} />
            <Button type="submit" variant="primary" busy={signIn.isPending}>
              Sign in
            </Button>
          </form>
        )}
        {!oidc && !takesPassword && (
          <Notice>
            Nobody here has a password yet. An admin can set one with{" "}
            <code>querent user password NAME</code>.
          </Notice>
        )}
      </div>
      {takesPassword && (
        <p className="small muted">No account, or forgot your password? Ask an admin.</p>
      )}
    </main>
  );
}
