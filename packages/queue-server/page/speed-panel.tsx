import type { VNode } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { View } from "../src/view/types.js";
import type { Commands } from "./commands.js";
import { call } from "./server.js";
import { submitting } from "./widgets.js";

const SPAN_MS = 60_000;
const MIB = 1024 * 1024;

type Sample = Pick<View, "bytesPerSecond" | "speed"> & { time: number };

export function SpeedPanel({ view, isLive, commands }: { view: View; isLive: boolean; commands: Commands }): VNode {
  const samples = useLastMinute(view);
  const peak = samples.reduce((best, each) => (each.bytesPerSecond > best.bytesPerSecond ? each : best));
  const x = (time: number): number => 100 - ((performance.now() - time) / SPAN_MS) * 100;
  const y = (bytesPerSecond: number): number => 100 - (bytesPerSecond / (peak.bytesPerSecond || 1)) * 92;
  const points = isLive ? samples.map(({ time, bytesPerSecond }) => [x(time), y(bytesPerSecond)]) : [];
  return (
    <section class="card" aria-label="Speed">
      <div class="line">
        <strong class="speed grow">{isLive ? view.pause || view.speed : "–"}</strong>
        {isLive && view.pause && view.bytesPerSecond > 0 && <span>{view.speed} goes on</span>}
        {isLive && peak.bytesPerSecond > 0 && <span class="quiet">Peak {peak.speed}</span>}
      </div>
      <svg class="graph" viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="The last minute">
        <polygon points={[[points[0]?.[0] ?? 100, 100], ...points, [100, 100]].join(" ")} />
        <polyline points={points.join(" ")} />
      </svg>
      <Limits view={view} commands={commands} />
      {view.timetable && (
        <p class="quiet">
          {view.rateLimit ? "Clear the limit to go back to the timetable" : "The timetable applies"}: {view.timetable}.
        </p>
      )}
    </section>
  );
}

function useLastMinute(view: View): Sample[] {
  const samples = useRef<Sample[]>([]);
  return useMemo(() => {
    const latest = { time: performance.now(), bytesPerSecond: view.bytesPerSecond, speed: view.speed };
    samples.current = [...samples.current.filter(({ time }) => latest.time - time <= SPAN_MS), latest];
    return samples.current;
  }, [view]);
}

/** Sends only a field that was changed, so that setting one does not round the other or replace its timetable. */
function Limits({ view: { rateLimit, timetable, maxFiles }, commands }: { view: View; commands: Commands }): VNode {
  const rate = rateLimit ? String(Number((rateLimit / MIB).toPrecision(4))) : "";
  const save = submitting(async ({ rate: typedRate = "", files: typedFiles }) => {
    const options = {
      ...(typedRate !== rate && { "max-overall-download-limit": Math.ceil(Number(typedRate) * MIB) }),
      ...(typedFiles !== String(maxFiles) && { "max-concurrent-downloads": typedFiles }),
    };
    if (await commands.attempt(call("aria2.changeGlobalOption", [options]))) commands.announce({ text: "Limits set." });
  });
  // A field is made anew when the server's value changes, and otherwise keeps what is being typed.
  return (
    <form class="line limits" onSubmit={save}>
      <label class="quiet">
        Rate limit, MiB/s
        <input
          key={rate}
          name="rate"
          type="number"
          min={0}
          step="any"
          placeholder={timetable ? "Timetable" : "None"}
          defaultValue={rate}
        />
      </label>
      <label class="quiet">
        Files at once
        <input key={maxFiles} name="files" type="number" min={1} required defaultValue={String(maxFiles)} />
      </label>
      <button type="submit">Set</button>
    </form>
  );
}
