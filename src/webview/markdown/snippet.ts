/** What the page asks the highlighting worker for. */
export interface Snippet {
  code: string;
  language: string;
}
