import type { ComponentChildren, VNode } from "preact";

interface ButtonProps {
  children: ComponentChildren;
  onPress(): void;
  /** For a screen reader, where the text alone does not say what it acts on. */
  label?: string;
  isIdle?: boolean;
  class?: string;
}

/** Acts once on a double click. When idle it is not `disabled`, which would drop the keyboard's focus. */
export function Button({ children, onPress, label, isIdle, class: name }: ButtonProps): VNode {
  return (
    <button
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

/** A form's submit handler, which is given the form. */
export function submitting(handle: (form: HTMLFormElement) => unknown): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    handle(event.currentTarget as HTMLFormElement);
  };
}

export function fieldOf(form: HTMLFormElement, name: string): HTMLInputElement {
  return form.elements.namedItem(name) as HTMLInputElement;
}
