import PQueue from 'p-queue';

const TIME_LIMIT_MS = 4000;

/** For libraries that take a minute over some input: a worker can be ended, and the page cannot. */
export class BoundedWorker<Question, Answer> {
  private readonly questions = new PQueue({ concurrency: 1 });
  private worker?: Worker;
  private url?: string;

  constructor(private readonly loadSource: () => Promise<{ default: string }>) {}

  /** Resolves to undefined if it takes too long, or is no longer wanted when its turn comes. */
  ask(question: Question, unwanted: AbortSignal): Promise<Answer | undefined> {
    return this.questions.add(async () => (unwanted.aborted ? undefined : this.askNow(question)));
  }

  private async askNow(question: Question): Promise<Answer | undefined> {
    // A webview can start a worker only from a blob.
    this.url ??= URL.createObjectURL(new Blob([(await this.loadSource()).default], { type: 'text/javascript' }));
    const worker = (this.worker ??= new Worker(this.url));
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        worker.terminate();
        this.worker = undefined;
        resolve(undefined);
      }, TIME_LIMIT_MS);
      worker.onmessage = ({ data }: MessageEvent<Answer | undefined>) => {
        clearTimeout(timer);
        resolve(data);
      };
      worker.postMessage(question);
    });
  }
}
