/** What a workbench tells the user and asks of them. */
import { isRefusal } from "./channel";

export interface Question {
  text: string;
  choices: string[];
  answer(choice: string | null): void;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export class Notices {
  question: Question | null = null;
  notice: { text: string; isError: boolean } | null = null;
  private readonly listeners = new Set<() => void>();

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  changed(): void {
    this.listeners.forEach((listener) => listener());
  }

  /** Resolves to null if the user cancels. */
  ask(text: string, choices: string[]): Promise<string | null> {
    this.question?.answer(null);
    return new Promise((resolve) => {
      const answer = (choice: string | null) => {
        this.question = null;
        this.changed();
        resolve(choice);
      };
      this.question = { text, choices, answer };
      this.changed();
    });
  }

  /** Does `work`, and tells the user how it went if it has anything to say. */
  async attempt(work: () => unknown): Promise<void> {
    try {
      const said = await work();
      if (typeof said === "string") this.notice = { text: said, isError: false };
    } catch (error) {
      const stopped = isRefusal(error, "stopped");
      this.notice = { text: stopped ? "Stopped." : messageOf(error), isError: !stopped };
    }
    this.changed();
  }
}
