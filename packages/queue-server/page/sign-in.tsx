import type { VNode } from "preact";
import { useBorrowedFocus } from "./focus.js";
import { currentSecret, signIn } from "./session.js";
import { submitting } from "./widgets.js";

export function SignIn({ refusal, onSignIn }: { refusal: Error; onSignIn(): void }): VNode {
  const field = useBorrowedFocus<HTMLInputElement>();
  const submit = submitting(({ secret = "" }) => {
    signIn(secret);
    onSignIn();
  });
  return (
    <form class="card sign-in" onSubmit={submit}>
      <label for="secret">Secret</label>
      <p class="quiet">Paste the link that the server printed, or the contents of its secret file.</p>
      <div class="line">
        <input
          ref={field}
          id="secret"
          name="secret"
          class="grow"
          type="password"
          autocomplete="current-password"
          required
        />
        <button type="submit" class="primary">
          Sign in
        </button>
      </div>
      <p class="bad" role="alert">
        {currentSecret() !== undefined && refusal.message}
      </p>
    </form>
  );
}
