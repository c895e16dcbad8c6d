// The pieces that every page is made of.
export * from "./conflict";
export * from "./controls";
export * from "./drafts";
export * from "./forms";
export * from "./layout";
export * from "./opened";
export * from "./paging";
export * from "./table";
