import { basename } from 'node:path';
import { FILE_PROGRAMS } from './file-programs';
import { GIT } from './git-program';
import { lookUp, type Program } from './program';
import { PROJECT_PROGRAMS } from './project-programs';

/** All that we know. */
export const PROGRAMS = { ...FILE_PROGRAMS, ...PROJECT_PROGRAMS, git: GIT };

/** Without its folder and its version. */
export function programNamed(written: string): Program | undefined {
  const name = basename(written);
  return (
    lookUp(PROGRAMS, name) ?? lookUp(PROGRAMS, name.replace(/(?<=^(python|pip|pypy|php|ruby|lua|node))[\d.]+$/, ''))
  );
}
