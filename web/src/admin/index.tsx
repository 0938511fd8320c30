import { Page } from "../ui";

export default function AdminPages() {
  return <Page title="Settings">{null}</Page>;
}
