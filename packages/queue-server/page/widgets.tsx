import type { ComponentChildren, RefObject, VNode } from "preact";

/**
 * For a field that takes a URL, a path or a secret, which a phone must not correct. Preact would set `autocorrect` as
 * a property, for which "off" is true. With a capital it is set as the attribute.
 */
export const VERBATIM = { spellcheck: false, autocapitalize: "off", autoCorrect: "off", autocomplete: "off" } as const;

interface ButtonProps {
  children: ComponentChildren;
  onPress(): void;
  /** For a screen reader, where the text alone does not say what it acts on. */
  label?: string;
  isIdle?: boolean;
  class?: string;
  element?: RefObject<HTMLButtonElement | null>;
}

/** Acts once on a double click. When idle it is not `disabled`, which would drop the keyboard's focus. */
export function Button({ children, onPress, label, isIdle, class: name, element }: ButtonProps): VNode {
  return (
    <button
      ref={element}
      type="button"
      class={name}
      aria-label={label}
      aria-disabled={isIdle}
      onClick={({ detail }) => !isIdle && detail < 2 && onPress()}
    >
      {children}
    </button>
  );
}

/** The fields of a form that are not blank, by name. */
export type Values = Partial<Record<string, string>>;

function valuesOf(form: HTMLFormElement): Values {
  return Object.fromEntries([...new FormData(form)].filter(([, value]) => value)) as Values;
}

/** A form's submit handler. */
export function submitting(handle: (values: Values) => unknown): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    handle(valuesOf(event.currentTarget as HTMLFormElement));
  };
}
