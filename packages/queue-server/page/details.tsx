import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Row } from "../src/view/types.js";
import type { Commands } from "./commands.js";
import { call } from "./server.js";
import { Button, fieldOf, submitting } from "./widgets.js";

/** What a row has no room for: its URL, which can be corrected, its folder, and the whole of its failure. */
export function Details({ row, commands }: { row: Row; commands: Commands }): VNode {
  const { key, state, url, name, folder, detail, isEditable } = row;
  const field = useRef<HTMLInputElement>(null);

  function copy(): void {
    field.current?.select();
    // `navigator.clipboard` is missing over plain HTTP, which is how a home server is often reached.
    if (document.execCommand("copy")) commands.announce({ text: "Copied." });
  }

  const save = submitting(async (form) => {
    const isSaved = await commands.attempt(call("queue.changeUrl", [key, fieldOf(form, "url").value]));
    if (isSaved) commands.announce({ text: "URL saved." });
  });

  return (
    <form class="details" onSubmit={save}>
      {state === "failed" && <p class="bad whole">{detail}</p>}
      <label class="quiet" for={key}>
        URL
      </label>
      <div class="line">
        <input
          ref={field}
          key={url}
          id={key}
          name="url"
          class="grow"
          inputMode="url"
          spellcheck={false}
          autocapitalize="off"
          required
          readOnly={!isEditable}
          defaultValue={url}
        />
        <Button onPress={copy}>Copy</Button>
        {isEditable && <button type="submit">{state === "failed" ? "Save and retry" : "Save"}</button>}
      </div>
      <span class="quiet">Name</span>
      <bdi>{name}</bdi>
      <span class="quiet">Folder</span>
      <bdi>{folder}</bdi>
    </form>
  );
}
