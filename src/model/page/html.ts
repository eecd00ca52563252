interface PageSource {
  script: string;
  /** The address of one of the page's own files, and the origin of those for the content security policy. */
  urlOf: (file: string) => string;
  origin: string;
  language: string;
  translations: object;
}

/** A page that can load its own files and nothing else. */
export function pageHtml({ script, urlOf, origin, language, translations }: PageSource): string {
  const nonce = crypto.randomUUID();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${origin}; font-src ${origin}; img-src data:; worker-src blob:; base-uri 'none'; form-action 'none'`;
  return `<!DOCTYPE html>
<html lang="${language}">
  <head>
    <meta charset="UTF-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Cursor ACP</title>
    <link rel="stylesheet" href="${urlOf('style.css')}">
    <script type="application/json" id="translations">${JSON.stringify(translations).replaceAll('<', '\\u003c')}</script>
    <script type="module" nonce="${nonce}" src="${urlOf(script)}"></script>
  </head>
  <body></body>
</html>`;
}
