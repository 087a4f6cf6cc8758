import { render, type VNode } from "preact";
import { useState } from "preact/hooks";
import { AddPanel } from "./add-panel.js";
import { useCommands } from "./commands.js";
import { useHold } from "./hold.js";
import { List } from "./list.js";
import { useLiveView } from "./live-view.js";
import { Notices } from "./notices.js";
import { usePlace } from "./place.js";
import { SignedOut } from "./server.js";
import { signOut } from "./session.js";
import { SignIn } from "./sign-in.js";
import { SpeedPanel } from "./speed-panel.js";
import { Button } from "./widgets.js";

function Page(): VNode {
  const [place, goTo] = usePlace();
  const hold = useHold();
  const live = useLiveView(place, hold.isHeld);
  const commands = useCommands(live);
  const [hasTypedSecret, setTypedSecret] = useState(false);
  const { error, refresh } = live;
  const isSignedOut = error instanceof SignedOut;
  const view = isSignedOut ? undefined : live.view;

  function enter(): void {
    setTypedSecret(true);
    refresh();
  }

  function leave(): void {
    signOut();
    refresh();
  }

  return (
    <>
      <header>
        <h1>DownloadPilot</h1>
        {view && <p class="quiet grow">Saving to {view.dir}</p>}
        {view && (
          <Button class="plain" onPress={leave}>
            Sign out
          </Button>
        )}
      </header>
      {isSignedOut && <SignIn refusal={error} onSignIn={enter} />}
      {view && (
        <main class={error && "stale"}>
          <div class="panels">
            <AddPanel
              commands={commands}
              takesFocus={hasTypedSecret}
              onAdded={() => goTo({ filter: "all", search: "", group: "" })}
            />
            <SpeedPanel view={view} isLive={!error} commands={commands} />
          </div>
          <List view={view} isLive={!error} place={place} goTo={goTo} hold={hold} commands={commands} />
        </main>
      )}
      <Notices outage={isSignedOut ? undefined : error} commands={commands} />
    </>
  );
}

render(<Page />, document.body);
