/** Text files as the editor sees them: in their encodings, and with what has not been saved. */
export interface TextFiles {
  /** Fails with the file system's own error if there is no such file. */
  read(path: string): Promise<{ saved: string; unsaved?: string }>;
  /** Keeps the encoding and the line endings. Refuses unsaved text, unless it is the one that the writer has `seen`. */
  write(path: string, text: string, seen?: string): Promise<void>;
}

export const MAX_FILE_BYTES = 10 * 2 ** 20;
