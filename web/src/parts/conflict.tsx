// What an editor says when its subject changes on disk. It goes inside the editor's `Form`.
import type { JSX } from "preact";
import type { Typed } from "./forms";
import { Note, Verbatim } from "./layout";

/** What someone else has written in place of what is being edited. */
export interface OtherVersion {
  key: string;
  text: string;
}

/** The key of the version that the person has agreed to replace, or else nothing. */
export function versionToReplace(typed: Typed): string {
  return typed("replaces");
}

interface ConflictProps {
  notice: string;
  other?: OtherVersion;
  /** The draft cannot be saved beside the other version. */
  mustReplace?: boolean;
}

/** The box is drawn anew with each version, so that no consent carries over to one that was not seen. */
export function Conflict({ notice, other, mustReplace }: ConflictProps): JSX.Element {
  return (
    <div class="box">
      <Note text={notice} kind="problem" />
      {other && (
        <>
          <Verbatim text={other.text} />
          <label key={other.key} class="check">
            <input type="checkbox" name="replaces" value={other.key} required={mustReplace} />
            Replace that version with mine
          </label>
        </>
      )}
    </div>
  );
}
