/** A module bundled on its own, as text. See esbuild.js. */
declare module '*?source' {
  const source: string;
  export default source;
}
