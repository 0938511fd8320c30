import { Page } from "../ui";

export default function DataPages() {
  return <Page title="Data">{null}</Page>;
}
