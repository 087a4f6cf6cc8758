import type { VNode } from "preact";
import type { Commands, Undo } from "./commands.js";
import { useBorrowedFocus } from "./focus.js";
import { Offline } from "./server.js";
import { Button } from "./widgets.js";

/** They float over the page, so that nothing moves when one comes or goes. */
export function Notices({ outage, commands }: { outage: Error | undefined; commands: Commands }): VNode {
  const { notice, announce } = commands;
  const isLost = notice?.error instanceof Offline;
  return (
    <div class="notices" aria-live="polite">
      {outage && (
        <p class="bad" role="alert">
          {outage.message} {isLost && "Your last request may not have reached it."} Trying again…
        </p>
      )}
      {notice && !(isLost && outage) && (
        <p class={notice.error && "bad"} role={notice.error ? "alert" : "status"}>
          <span class="grow">{notice.text}</span>
          {notice.undo?.isOffered() && <UndoButton undo={notice.undo} />}
          <Button class="plain" label="Dismiss" onPress={() => announce(undefined)}>
            ✕
          </Button>
        </p>
      )}
    </div>
  );
}

function UndoButton({ undo }: { undo: Undo }): VNode {
  return (
    <Button element={useBorrowedFocus()} onPress={undo.run}>
      Undo
    </Button>
  );
}
