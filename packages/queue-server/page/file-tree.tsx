import { formatBytes } from "@dl/progress";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type Mark, type OfferedFile, plural } from "../src/view/types.js";
import { type Branch, childrenOf, isSettled, type Tally, tallyOf } from "./tree.js";
import { Button } from "./widgets.js";

const ROWS_AT_A_TIME = 200;

/** For a file, and after a count. */
const MARKS: Record<Mark, [label: string, counted: string]> = {
  here: ["Here", "here"],
  unpacked: ["Unpacked here", "unpacked"],
  queued: ["In the queue", "in the queue"],
  new: ["New", "new"],
  changed: ["Changed", "changed"],
  yours: ["Yours is set aside if it differs", "of yours"],
  missing: ["No longer here", "no longer here"],
  gone: ["Gone from the source", "gone"],
  unlisted: ["Could not be listed", "could not be listed"],
};

interface TreeProps {
  files: OfferedFile[];
  branch: Branch;
  picks: boolean[];
  /** Whether folders start open. One that is alone in its own always does. */
  isUnfolded: boolean;
  onTick(indexes: number[], isOn: boolean): void;
}

/** What is directly in a folder, with a box on each file and folder. */
export function FileTree(props: TreeProps): VNode {
  const { files, branch, isUnfolded } = props;
  const { folders, leaves } = useMemo(() => childrenOf(files, branch), [files, branch]);
  const [shown, setShown] = useState(ROWS_AT_A_TIME);
  const count = folders.length + leaves.length;
  return (
    <>
      {folders.slice(0, shown).map((folder) => (
        <FolderRow key={folder.name} {...props} branch={folder} startsOpen={isUnfolded || count === 1} />
      ))}
      {leaves.slice(0, Math.max(0, shown - folders.length)).map((index) => (
        <FileRow key={index} {...props} index={index} />
      ))}
      {count > shown && (
        <p class="entry">
          <Button onPress={() => setShown(shown + ROWS_AT_A_TIME)}>Show more</Button>
          <span class="quiet">{(count - shown).toLocaleString()} not shown</span>
        </p>
      )}
    </>
  );
}

/** How many files have each mark. */
export function Marks({ marks }: Pick<Tally, "marks">): VNode {
  return (
    <>
      {(Object.keys(MARKS) as Mark[])
        .filter((mark) => marks[mark])
        .map((mark) => (
          <small key={mark} data-mark={mark}>
            {marks[mark]?.toLocaleString()} {MARKS[mark][1]}{" "}
          </small>
        ))}
    </>
  );
}

function FolderRow({ startsOpen, ...props }: TreeProps & { startsOpen: boolean }): VNode {
  const { files, branch, picks, onTick } = props;
  const [isToggledOpen, setOpen] = useState<boolean | undefined>(undefined);
  const isOpen = isToggledOpen ?? startsOpen;
  const { open, ticked, settled, count, bytes, unsized, marks } = tallyOf(files, branch.indexes, picks);
  const [isAny, isAll] = [ticked + settled > 0, ticked === open];
  return (
    <>
      <div class="entry">
        <label class="box">
          <input
            type="checkbox"
            aria-label={`${branch.name}/`}
            checked={isAny && isAll}
            indeterminate={isAny && !isAll}
            disabled={open === 0}
            onChange={() => onTick(branch.indexes, !isAll)}
          />
        </label>
        <p>
          <button type="button" class="name" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            <bdi>{branch.name}</bdi>
          </button>{" "}
          <Marks marks={marks} />
        </p>
        {count > 0 && (
          <span class="quiet">
            {plural(count, "file")}
            {unsized === 0 && ` · ${formatBytes(bytes)}`}
          </span>
        )}
      </div>
      {isOpen && (
        <fieldset class="branch" aria-label={branch.name}>
          <FileTree {...props} />
        </fieldset>
      )}
    </>
  );
}

function FileRow({ files, branch, picks, onTick, index }: TreeProps & { index: number }): VNode {
  const file = files[index] as OfferedFile;
  const { path, size, mark } = file;
  return (
    <label class="entry">
      <input
        type="checkbox"
        checked={picks[index]}
        disabled={isSettled(file) || mark === "gone"}
        onChange={() => onTick([index], !picks[index])}
      />
      <p>
        <bdi>{path.slice(branch.prefixLength)}</bdi> {mark && <small data-mark={mark}>{MARKS[mark][0]}</small>}
      </p>
      <span class="quiet">{size !== undefined && formatBytes(size)}</span>
    </label>
  );
}
