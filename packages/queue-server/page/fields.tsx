import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { VERBATIM, valuesOf } from "./widgets.js";

/** The fields of `AddOptions`. While folded away they say how many are set, since those still apply. */
export function OptionFields(): VNode {
  const [count, setCount] = useState(0);
  return (
    <details
      onToggle={({ currentTarget: own }) => setCount(own.open ? 0 : Object.keys(valuesOf(own.closest("form"))).length)}
    >
      <summary>Options{count > 0 && ` (${count} set)`}</summary>
      <div class="fields">
        <label>
          Subfolder
          <input name="subfolder" {...VERBATIM} />
        </label>
        <label>
          Save as
          <input name="name" placeholder="Its own name" {...VERBATIM} />
        </label>
        <CredentialFields />
        <label class="whole">
          Checksum
          <input name="checksum" placeholder="SHA-256, MD5 or another, in hex" {...VERBATIM} />
        </label>
        <label class="whole tick">
          <input name="extract" type="checkbox" /> Unpack archives
        </label>
      </div>
    </details>
  );
}

/** The fields of `Credentials`. */
export function CredentialFields(): VNode {
  return (
    <>
      <label class="whole">
        Cookie or header
        <textarea name="headers" rows={1} placeholder="session=abc, or Name: value" {...VERBATIM} />
      </label>
      <label>
        User
        <input name="user" {...VERBATIM} />
      </label>
      <label>
        Password
        {/* Otherwise a password manager would fill in this server's secret, and it would go to another site. */}
        <input name="password" type="password" autocomplete="new-password" />
      </label>
    </>
  );
}
