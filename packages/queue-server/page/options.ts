import { useRef, useState } from "preact/hooks";
import type { Values } from "./widgets.js";

const CREDENTIALS = ["headers", "user", "password"];

/** What has been typed under Options. It is for one addition: a cookie that stayed would go to the next site too. */
export interface Options {
  values: Values;
  /** Changes when they are cleared. */
  generation: number;
  hasCredentials: boolean;
  /** Whether anything has been typed that these values lack. */
  hasMoreThan(earlier: Values): boolean;
  set(name: string, value: string): void;
  /** The values to send with these inputs. They stay, in case nothing is taken and the user tries again. */
  sendWith(inputs: ReadonlyArray<string | File>): Values;
  /** Clears the credentials that have been sent, now that the user has turned to another text. */
  forgetSent(): Values;
  clear(): void;
}

export function useOptions(): Options {
  const [{ values, generation }, setState] = useState({ values: {} as Values, generation: 0 });
  const sent = useRef<{ values: Values; input?: string | File }>({ values: {} });

  function forgetSent(): Values {
    const isSpent = (name: string): boolean => CREDENTIALS.includes(name) && values[name] === sent.current.values[name];
    const left = Object.fromEntries(Object.entries(values).filter(([name]) => !isSpent(name)));
    sent.current = { values: {} };
    setState({ values: left, generation });
    return left;
  }

  return {
    values,
    generation,
    hasCredentials: CREDENTIALS.some((name) => values[name]),
    hasMoreThan: (earlier) => Object.entries(values).some(([name, value]) => value && value !== earlier[name]),
    set: (name, value) => setState((state) => ({ ...state, values: { ...state.values, [name]: value || undefined } })),
    sendWith([input]) {
      sent.current = { values: input === sent.current.input ? values : forgetSent(), input };
      return sent.current.values;
    },
    forgetSent,
    clear() {
      sent.current = { values: {} };
      setState((state) => ({ values: {}, generation: state.generation + 1 }));
    },
  };
}
