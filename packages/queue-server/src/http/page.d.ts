/** What build-page.mjs makes of page/: one document, and the policy that lets only its own script and styles run. */
declare const page: { html: string; contentSecurityPolicy: string };
export default page;
