/** What the page asks the highlighting worker for. */
export interface Snippet {
  code: string;
  language: string;
}

export interface DiagramRequest {
  code: string;
  /** By Mermaid's names. */
  themeVariables: Record<string, string | boolean>;
}

export interface Drawing {
  svg: string;
  width: number;
  height: number;
}
