import { render, type VNode } from "preact";
import { AddPanel } from "./add-panel.js";
import { type Commands, useCommands } from "./commands.js";
import { useHold } from "./hold.js";
import { List } from "./list.js";
import { useLiveView } from "./live-view.js";
import { usePlace } from "./place.js";
import { hasSecret, Offline, SignedOut, signIn, signOut } from "./server.js";
import { SpeedPanel } from "./speed-panel.js";
import { Button, fieldOf, submitting } from "./widgets.js";

function Page(): VNode {
  const [place, goTo] = usePlace();
  const hold = useHold();
  const live = useLiveView(place, hold.isHeld);
  const commands = useCommands(live);
  const { error, refresh } = live;
  const isSignedOut = error instanceof SignedOut;
  const view = isSignedOut ? undefined : live.view;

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
      {isSignedOut && <SignIn problem={hasSecret() ? error.message : ""} onSignIn={refresh} />}
      {view && (
        <main class={error && "stale"}>
          <div class="panels">
            <AddPanel commands={commands} />
            <SpeedPanel view={view} isLive={!error} commands={commands} />
          </div>
          <List view={view} isLive={!error} place={place} goTo={goTo} hold={hold} commands={commands} />
        </main>
      )}
      <Notices outage={isSignedOut ? undefined : error} commands={commands} />
    </>
  );
}

function SignIn({ problem, onSignIn }: { problem: string; onSignIn(): void }): VNode {
  const submit = submitting((form) => {
    signIn(fieldOf(form, "secret").value);
    onSignIn();
  });
  return (
    <form class="card sign-in" onSubmit={submit}>
      <label for="secret">Secret</label>
      <p class="quiet">Paste the link that the server printed, or the contents of its secret file.</p>
      <div class="line">
        <input id="secret" class="grow" type="password" autocomplete="current-password" required />
        <button type="submit" class="primary">
          Sign in
        </button>
      </div>
      <p class="bad" role="alert">
        {problem}
      </p>
    </form>
  );
}

/** They float over the page, so that nothing moves when one comes or goes. */
function Notices({ outage, commands }: { outage: Error | undefined; commands: Commands }): VNode {
  const { notice, announce, undo } = commands;
  const token = notice?.undo;
  const isLost = notice?.error instanceof Offline;
  return (
    <div class="notices" aria-live="polite">
      {outage && (
        <p class="bad" role="alert">
          {outage.message} {isLost && "Your last request may not have reached it."} Trying again…
        </p>
      )}
      {notice && !(isLost && outage) && (
        <p class={notice.error && "bad"} role={notice.error ? "alert" : "status"}>
          <span class="grow">{notice.text}</span>
          {token && <Button onPress={() => undo(token)}>Undo</Button>}
          <Button class="plain" label="Dismiss" onPress={() => announce(undefined)}>
            ✕
          </Button>
        </p>
      )}
    </div>
  );
}

render(<Page />, document.body);
