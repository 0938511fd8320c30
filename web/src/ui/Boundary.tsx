import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "./Button";
import { EmptyState } from "./states";

/** Contains a part that failed to draw, or whose script could not be fetched. */
export class Boundary extends Component<{ children: ReactNode }, { failed: boolean }> {
  state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  render() {
    if (!this.state.failed) return this.props.children;
    return (
      <EmptyState
        icon={CircleAlert}
        title="This could not be shown"
        action={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        The connection may be lost, or Querent was updated. Your conversations are safe.
      </EmptyState>
    );
  }
}
