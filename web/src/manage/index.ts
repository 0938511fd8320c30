import "./manage.css";

export * from "./actions";
export * from "./lists";
export * from "./Section";
export * from "./TableBrowser";
export * from "./tables";
export * from "./TagsField";
export * from "./useTabbedPage";
