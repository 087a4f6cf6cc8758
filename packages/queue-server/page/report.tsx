import type { VNode } from "preact";
import type { Result } from "./adding.js";
import { Button } from "./widgets.js";

const MAX_REASONS = 200;

/** Always in the document, since a screen reader announces only the changes to a status. */
export function Report({ results, onDismiss }: { results: Result[]; onDismiss(): void }): VNode {
  return (
    <div class="card report" role="status">
      {results.length > 0 && (
        <Button class="plain" label="Dismiss the report" onPress={onDismiss}>
          ✕
        </Button>
      )}
      {results.map(Verdicts)}
    </div>
  );
}

function Verdicts({ added, skipped, notes, choices, lines, source }: Result): VNode {
  const faults = skipped.filter(({ isFault }) => isFault).length;
  const unshown = skipped.length - MAX_REASONS;
  return (
    <>
      {(added + faults > 0 || choices.length === 0) && (
        <p>
          <strong class={added > 0 ? "good" : undefined}>Added {added.toLocaleString()}</strong>
          {source && ` from ${source}`}.{faults > 0 && ` Left out ${faults.toLocaleString()}:`}
        </p>
      )}
      {skipped.slice(0, MAX_REASONS).map(({ line, reason, isFault }) => (
        <p key={`${line} ${reason}`} class={isFault ? "reason bad" : "reason quiet"}>
          {line > 0 && <code>{lines?.[line - 1] ?? `Line ${line}`}</code>} {reason}
        </p>
      ))}
      {[...(unshown > 0 ? [`And ${unshown.toLocaleString()} more.`] : []), ...notes].map((note) => (
        <p key={note} class="reason quiet">
          {note}
        </p>
      ))}
    </>
  );
}
