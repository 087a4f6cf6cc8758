import type { DownloadError } from "@dl/paths-errors";
import type { Login } from "../access/login.js";
import { asksForTls, folderIn, isFarewell, isPositive, refusal, TlsRefusal } from "./answers.js";
import type { Answer, Control } from "./control.js";
import { toWire } from "./path.js";
import type { FtpQuirks } from "./quirks.js";
import type { SessionTls } from "./tls.js";

const ANONYMOUS: Login = { user: "anonymous", password: "anonymous@" };

interface LoginContext {
  url: URL;
  login: Login | undefined;
  quirks: FtpQuirks;
  tls: SessionTls;
  /** A control connection that has been greeted, in place of any earlier one. */
  connect(): Promise<{ control: Control; greeting: Answer }>;
}

/** What a server has said of itself. */
export interface FtpFeatures {
  /** The folder that the login starts in. */
  home: string | undefined;
  takesRest: boolean;
  protectsData: boolean;
}

export async function logIn(visit: LoginContext): Promise<Control> {
  const { url, login = ANONYMOUS, quirks, tls } = visit;
  const [user, password] = [toWire(login.user, "The user name"), toWire(login.password, "The password")];
  const isSecret = !/^(anonymous|ftp)$/i.test(user);
  const refuse = (answer: Answer): DownloadError =>
    refusal(answer, { host: url.host, step: "login", secrets: isSecret ? [password, user] : [] });

  const { control, greeting } = await visit.connect();
  if (!isPositive(greeting)) throw refuse(greeting);
  if (!control.isSecure && (isSecret || quirks.upgrades)) {
    const answer = await control.send("AUTH TLS");
    if (!control.isOpen && asksForTls(answer, "login")) throw noTls(url, "its login", answer);
    if (!control.isOpen) throw refuse(isFarewell(answer) ? answer : { code: 0, text: "" });
    if (answer.code === 234) {
      control.socket = await tls.shakeHands(control.socket);
      quirks.upgrades = true;
    } else if (quirks.upgrades) throw noTls(url, "its login", answer);
  }
  const named = control.send(`USER ${user}`);
  // A real password waits, since the server may be about to say that it would travel in the clear.
  const early = isSecret ? undefined : control.send(`PASS ${password}`);
  const answer = (await named).code === 331 ? await (early ?? control.send(`PASS ${password}`)) : await named;
  if (isPositive(answer)) return control;
  if (control.isSecure || !asksForTls(answer, "login")) throw refuse(answer);
  // If it has just refused TLS, the next try says so.
  quirks.upgrades = true;
  return logIn(visit);
}

/** Sends all of its commands before it returns, so that the caller's next can go with them. */
export async function setUp(control: Control, url: URL): Promise<FtpFeatures> {
  const protection = control.isSecure ? ["PBSZ 0", "PROT P"] : [];
  // Without UTF8, Windows servers take names to be in their own code page.
  const commands = [...protection, "OPTS UTF8 ON", "TYPE I", "REST 0", "PWD"];
  const answers = await Promise.all(commands.map((command) => control.send(command)));
  const [type, rest, folder] = answers.slice(-3) as [Answer, Answer, Answer];
  if (!isPositive(type)) throw refusal(type, { host: url.host, step: "other" });
  const protectsData = control.isSecure && isPositive(answers[1] as Answer);
  if (!protectsData && url.protocol === "ftps:") throw noTls(url, "its files", answers[1] as Answer);
  return { home: folderIn(folder), takesRest: rest.code === 350, protectsData };
}

function noTls({ host, protocol }: URL, what: string, answer: Answer): DownloadError {
  const { message } = refusal(answer, { host, step: "other" });
  const hint =
    protocol === "ftps:" ? "If it has no TLS, use ftp:// in place of ftps://." : "Try ftps:// in place of ftp://.";
  return new TlsRefusal(`${message} It would not use TLS for ${what}.`, hint);
}
