/** The built-in agent's name, in settings and in stored chats. */
export const CURSOR = 'Cursor';
