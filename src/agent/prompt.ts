import { pathToFileURL } from 'node:url';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import { t } from '@vscode/l10n';
import { readFile } from '../base/fs';
import { errorMessage, fenced } from '../base/text';
import type { Attachment, Prompt } from '../model/transcript/entries';
import { Failure } from './problems';

export interface PromptCapabilities {
  image?: boolean;
  embeddedContext?: boolean;
}

/** The user's text comes first, because agents look for a slash command at the very start. */
export async function toContent(prompt: Prompt, capabilities: PromptCapabilities): Promise<ContentBlock[]> {
  const attached = await Promise.all(prompt.attachments.map((attachment) => toBlock(attachment, capabilities)));
  return prompt.text ? [{ type: 'text', text: prompt.text }, ...attached] : attached;
}

async function toBlock(attachment: Attachment, capabilities: PromptCapabilities): Promise<ContentBlock> {
  switch (attachment.kind) {
    case 'file':
    case 'folder':
      return { type: 'resource_link', name: attachment.label, uri: pathToFileURL(attachment.path).href };
    case 'text': {
      const { label, path, line, text } = attachment;
      if (path && capabilities.embeddedContext) {
        return { type: 'resource', resource: { uri: pathToFileURL(path).href + (line ? `#L${line}` : ''), text } };
      }
      return { type: 'text', text: `\n\n${path ? `${label} (${path})` : label}:\n${fenced(text)}` };
    }
    case 'image':
      if (!capabilities.image)
        throw new Failure(t('This agent does not accept images. Send the message without them.'));
      try {
        return { type: 'image', mimeType: attachment.mimeType, data: await readFile(attachment.path, 'base64') };
      } catch (error) {
        throw new Failure(
          t('The image {0} could not be read. Attach it again.', attachment.label),
          errorMessage(error),
        );
      }
  }
}
