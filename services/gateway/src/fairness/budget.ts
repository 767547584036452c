/**
 * A capacity that accounts share. While there is room, anyone may take it, so a lone account can have all of it. Once it
 * is full, an account gets more only up to an equal share, from a reserve of the same size. Those above their share get
 * nothing, so as their requests end, the total comes back to the capacity.
 */
export class Budget<Account = string> {
  private readonly held = new Map<Account, number>();
  total = 0;

  constructor(readonly capacity: number) {}

  heldBy = (account: Account) => this.held.get(account) ?? 0;

  /** Returns whether the account got it. */
  take(account: Account, amount: number): boolean {
    const before = this.heldBy(account);
    if (this.total + amount > this.capacity && !this.isWithinShare(before, amount)) return false;
    this.held.set(account, before + amount);
    this.total += amount;
    return true;
  }

  giveBack(account: Account, amount: number): void {
    const left = this.heldBy(account) - amount;
    if (left > 0) this.held.set(account, left);
    else this.held.delete(account);
    this.total -= amount;
  }

  private isWithinShare(before: number, amount: number): boolean {
    // However many accounts there are, one that has nothing under way may start something.
    const share = before === 0 ? this.capacity : this.capacity / this.held.size;
    // Nobody gets more than is left for the others, so the reserve does not run out.
    const leftForOthers = 2 * this.capacity - this.total - amount;
    return before + amount <= Math.min(share, leftForOthers);
  }
}
