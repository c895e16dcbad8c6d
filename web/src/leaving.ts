// Asking before a move to another place would throw away what a person has typed.

const QUESTION = "Leave this page, and lose what you have typed?";
const TEXT_FIELDS = "form textarea, form input:not([type])";

/** Fields are uncontrolled, so each still knows the text that it opened with. */
function hasUnsavedText(): boolean {
  const fields = [...document.querySelectorAll<HTMLInputElement | HTMLTextAreaElement>(TEXT_FIELDS)];
  return fields.some((field) => field.value !== field.defaultValue.replace(/\r\n?/g, "\n"));
}

/** Without a list's search, page and order, whose change closes no editor. */
function subjectOf(address: string): string {
  const place = [...new URLSearchParams(new URL(address).hash.slice(1))];
  const subject = place.filter(([key]) => key !== "query" && key !== "more" && !key.endsWith("-sort"));
  return JSON.stringify(subject.sort());
}

export function mayLeave({ oldURL, newURL }: HashChangeEvent): boolean {
  return subjectOf(oldURL) === subjectOf(newURL) || !hasUnsavedText() || confirm(QUESTION);
}

addEventListener("beforeunload", (event) => {
  if (hasUnsavedText()) event.preventDefault();
});
