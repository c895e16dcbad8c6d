// Which editors are open. An editor stays, with its text, whatever becomes of its entry on disk.
import type { RefCallback } from "preact";
import { useRef, useState } from "preact/hooks";

export interface Editor {
  isOpen: boolean;
  open: () => void;
  close: () => void;
  /** For the button that opens the editor, which gets the focus back when it closes. */
  openerRef: RefCallback<HTMLButtonElement>;
}

/** An editor that stands alone. */
export function useEditor(): Editor {
  const [isOpen, setOpen] = useState(false);
  const owesFocus = useRef(false);
  return {
    isOpen,
    open: () => setOpen(true),
    close: () => {
      owesFocus.current = true;
      setOpen(false);
    },
    openerRef: (button) => {
      if (!button || !owesFocus.current) return;
      owesFocus.current = false;
      button.focus();
    },
  };
}

export interface DraftRow<T> extends Editor {
  key: string;
  /** While its editor is open, the entry as it was when that opened. */
  item: T;
  /** The entry as it is now. Absent if it has left the list while its editor was open. */
  latest?: T;
}

interface Draft<T> {
  item: T;
  position: number;
}

/** The rows of a list whose entries can be edited. Draw each under its `key`, so that its fields are kept. */
export function useDrafts<T>(items: T[], keyOf: (item: T) => string): DraftRow<T>[] {
  const [drafts, setDrafts] = useState(new Map<string, Draft<T>>());
  // Saving may give an entry a new key, so the focus returns by position.
  const positionOwedFocus = useRef<number | undefined>(undefined);

  const shown: { key: string; item: T; latest?: T }[] = items.map((latest) => {
    const key = keyOf(latest);
    return { key, item: drafts.get(key)?.item ?? latest, latest };
  });
  for (const [key, { item, position }] of drafts) {
    if (!shown.some((row) => row.key === key)) shown.splice(position, 0, { key, item });
  }

  return shown.map((row, position) => ({
    ...row,
    isOpen: drafts.has(row.key),
    open: () => setDrafts((open) => new Map(open).set(row.key, { item: row.item, position })),
    close: () => {
      positionOwedFocus.current = position;
      setDrafts((open) => new Map([...open].filter(([key]) => key !== row.key)));
    },
    openerRef: (button) => {
      if (!button || positionOwedFocus.current !== position) return;
      positionOwedFocus.current = undefined;
      button.focus();
    },
  }));
}
