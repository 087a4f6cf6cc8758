import type { TargetedEvent, VNode } from "preact";
import { useId, useState } from "preact/hooks";
import type { Options } from "./options.js";
import { VERBATIM } from "./widgets.js";

const ENCODINGS = {
  gbk: "Simplified Chinese",
  big5: "Traditional Chinese",
  shift_jis: "Japanese",
  "euc-kr": "Korean",
  cp866: "Cyrillic",
  cp437: "Western",
};

/** Gives a field its name, and whatever ties it to its value. */
type Bind = (name: string) => { name: string; value?: string; onInput?(event: Typing): void };
type Typing = TargetedEvent<HTMLInputElement | HTMLTextAreaElement>;

/** The fields of `AddOptions`. While folded away they say how many are set, since those still apply. */
export function OptionFields({ options: { values, set } }: { options: Options }): VNode {
  const [isOpen, setOpen] = useState(false);
  const count = isOpen ? 0 : Object.values(values).filter(Boolean).length;
  const bind: Bind = (name) => ({
    name,
    value: values[name] ?? "",
    onInput: ({ currentTarget }) => set(name, currentTarget.value),
  });
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>Options{count > 0 && ` (${count} set)`}</summary>
      <div class="fields">
        <label>
          Subfolder
          <input {...bind("subfolder")} {...VERBATIM} />
        </label>
        <label>
          Save as
          <input {...bind("name")} placeholder="Its own name" {...VERBATIM} />
        </label>
        <CredentialFields bind={bind} />
        <label class="whole">
          Checksum
          <input {...bind("checksum")} placeholder="A digest, or a line of sha256sum" {...VERBATIM} />
        </label>
        <Tick field={bind("extract")} onTick={set} label="Unpack archives" />
        {values.extract && <UnpackFields bind={bind} onTick={set} />}
      </div>
    </details>
  );
}

/** The rest of `UnpackOptions`. `src/view/advice.ts` knows their labels. */
function UnpackFields({ bind, onTick }: { bind: Bind; onTick: Options["set"] }): VNode {
  return (
    <fieldset class="fields whole unpacking" aria-label="How to unpack">
      <Tick field={bind("subfolders")} onTick={onTick} label="A folder for each archive" />
      <Tick field={bind("nested")} onTick={onTick} label="Archives inside archives" />
      <Tick field={bind("decompress")} onTick={onTick} label="Compressed files, such as .gz" />
      <Tick field={bind("keepArchive")} onTick={onTick} label="Keep the archives" />
      <label class="whole">
        Members
        <textarea {...bind("members")} rows={1} placeholder="A glob on each line, as *.csv" {...VERBATIM} />
      </label>
      <label>
        Leading folders to drop
        <input {...bind("strip")} type="number" min={0} placeholder="0" />
      </label>
      <EncodingField bind={bind} />
    </fieldset>
  );
}

export function EncodingField({ bind = (name) => ({ name }) }: { bind?: Bind }): VNode {
  const list = useId();
  return (
    <label>
      Encoding of names
      <input {...bind("nameEncoding")} list={list} placeholder="Such as gbk" {...VERBATIM} />
      <datalist id={list}>
        {Object.entries(ENCODINGS).map(([value, label]) => (
          <option key={value} value={value} label={label} />
        ))}
      </datalist>
    </label>
  );
}

function Tick({ field, onTick, label }: { field: ReturnType<Bind>; onTick: Options["set"]; label: string }): VNode {
  return (
    <label class="whole tick">
      <input type="checkbox" checked={!!field.value} onChange={() => onTick(field.name, field.value ? "" : "on")} />{" "}
      {label}
    </label>
  );
}

/** The fields of `Credentials`. */
export function CredentialFields({ bind = (name) => ({ name }) }: { bind?: Bind }): VNode {
  return (
    <>
      <label class="whole">
        Cookie or header
        <textarea {...bind("headers")} rows={1} placeholder="session=abc, or Name: value" {...VERBATIM} />
      </label>
      <label>
        User
        <input {...bind("user")} {...VERBATIM} />
      </label>
      <label>
        Password
        {/* Otherwise a password manager would fill in this server's secret, and it would go to another site. */}
        <input {...bind("password")} type="password" autocomplete="new-password" />
      </label>
    </>
  );
}
