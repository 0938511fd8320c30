import { useSignIn } from "../api/session";
import { ErrorState, Spinner } from "../ui";
import { Shell } from "./Shell";
import "./shell.css";
import { SignIn } from "./SignIn";

export function App() {
  const { data, error, refetch } = useSignIn();
  if (data) return data.me ? <Shell /> : <SignIn password={data.password} oidc={data.oidc} />;
  return (
    <main className="starting">
      {error ? (
        <ErrorState title="Querent could not start" error={error} onRetry={() => void refetch()} />
      ) : (
        <span role="status" aria-label="Loading">
          <Spinner />
        </span>
      )}
    </main>
  );
}
