import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Row } from "../src/view/types.js";
import type { Commands } from "./commands.js";
import { CredentialFields, EncodingField } from "./fields.js";
import { Button, submitting, VERBATIM } from "./widgets.js";

export function Remarks({ row }: { row: Row }): VNode {
  return (
    <>
      {row.remarks.map(({ full }) => (
        <p key={full} class="remark whole">
          {full}
        </p>
      ))}
    </>
  );
}

/** What a row has no room for: its URL, credentials and checksum, which can be corrected, its folder, and its whole failure. */
export function Details({ row, commands }: { row: Row; commands: Commands }): VNode {
  const { key, state, url, folder, detail, isEditable, checksum } = row;
  const field = useRef<HTMLInputElement>(null);

  function copy(): void {
    field.current?.select();
    // `navigator.clipboard` is missing over plain HTTP, which is how a home server is often reached.
    if (document.execCommand("copy")) commands.announce({ text: "Copied." });
  }

  const save = submitting(async ({ checksum: typed = "", ...fields }) => {
    const changes = typed === (checksum ?? "") ? fields : { ...fields, checksum: typed };
    if (isEditable && (await commands.propose("queue.edit", [key, changes]))) commands.announce({ text: "Saved." });
  });

  return (
    <form class="details fields" onSubmit={save}>
      {state === "failed" && <p class="bad whole">{detail}</p>}
      <Remarks row={row} />
      {/* Credentials are for any other failure: sites also answer a stranger with a login page, or with 404. */}
      {state === "failed" && isEditable && (row.needsEncoding ? <EncodingField /> : <CredentialFields />)}
      <label class="whole">
        URL
        <input
          ref={field}
          key={url}
          name="url"
          inputMode="url"
          {...VERBATIM}
          required
          readOnly={!isEditable}
          defaultValue={url}
        />
      </label>
      {checksum !== undefined && (
        <label class="whole">
          Checksum
          <input key={checksum} name="checksum" placeholder="None" {...VERBATIM} defaultValue={checksum} />
        </label>
      )}
      <div class="line whole">
        <p class="quiet grow">
          In <bdi>{folder}</bdi>
        </p>
        <Button onPress={copy}>Copy URL</Button>
        {isEditable && <button type="submit">{state === "failed" ? "Save and retry" : "Save"}</button>}
      </div>
    </form>
  );
}
