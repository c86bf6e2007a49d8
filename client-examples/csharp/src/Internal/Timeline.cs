namespace Collide;

/// <summary>The times of a world's steps. Each is null until there has been one.</summary>
internal struct Clock
{
    /// <summary>What a step with no time comes 1 after.</summary>
    public double? Latest;

    /// <summary>Of the last step that was answered, as the game knows it.</summary>
    public double? Answered;

    /// <summary>Of the newest frame. It is later than Answered if a step was recorded and its answer lost.</summary>
    public double? Recorded;
}

/// <summary>Hides from the game that a step's answer was lost, or that the history has begun anew.</summary>
internal sealed class Timeline
{
    public Clock Clock;

    private readonly List<(double? Given, double? Sent)> _lostSteps = [];
    private Column<IdPair> _pairs; // of the last answered step that asked for contacts
    private readonly HashSet<IdPair> _broken = []; // those of them with a body that has been removed since
    private bool _missedContacts;

    public void Rewind()
    {
        Clock = default;
        Reset();
    }

    /// <summary>The frames are gone, but time goes on.</summary>
    public void Reset()
    {
        Clock.Recorded = null;
        _lostSteps.Clear();
        _pairs.Clear();
        _broken.Clear();
        _missedContacts = false;
    }

    public void Lose(double? given, double? sent) => _lostSteps.Add((given, sent));

    public void NoteRemoval(uint[] sortedIds)
    {
        foreach (var pair in _pairs.Span)
        {
            if (Array.BinarySearch(sortedIds, pair.A) >= 0 || Array.BinarySearch(sortedIds, pair.B) >= 0)
            {
                _broken.Add(pair);
            }
        }
    }

    public void Resume(WorldInfo world)
    {
        double newest = world.NewestTime;
        if (_lostSteps.Count > 0 && world.Frames > 0 && newest != Clock.Recorded)
        {
            Clock.Latest = _lostSteps.Find(step => step.Sent == newest).Given ?? newest;
            Clock.Recorded = newest;
            _missedContacts = true;
        }
        _lostSteps.Clear();
    }

    /// <summary>Notes a step's answer, and returns it as the game is to see it.</summary>
    public ReadOnlySpan<byte> Take(ReadOnlySpan<byte> answer, double? given, bool hasContacts)
    {
        double recorded = answer.Double(Stepped.TimeFieldNumber), time = given ?? recorded;
        Clock = new() { Latest = time, Answered = time, Recorded = recorded };
        if (time != recorded || (hasContacts && _missedContacts))
        {
            var stepped = Stepped.Parser.ParseFrom(answer);
            stepped.Time = time;
            if (hasContacts && _missedContacts)
            {
                CompareWithAnswered(stepped);
                _missedContacts = false;
            }
            answer = stepped.ToByteArray();
        }
        if (hasContacts)
        {
            Remember(answer.Field(Stepped.ContactsFieldNumber));
        }
        return answer;
    }

    private void Remember(ReadOnlySpan<byte> contacts)
    {
        _broken.Clear();
        _pairs.ReadPairs(contacts, Contacts.Contacts_FieldNumber);
        var packed = contacts.Field(Contacts.PackedFieldNumber);
        var a = packed.Field(PackedContacts.AFieldNumber);
        var b = packed.Field(PackedContacts.BFieldNumber);
        for (int at = 0; at < a.Length; at += 4)
        {
            _pairs.Add(new(BitConverter.ToUInt32(a[at..]), BitConverter.ToUInt32(b[at..])));
        }
    }

    /// <summary>The server has compared with a step that the game never saw.</summary>
    private void CompareWithAnswered(Stepped stepped)
    {
        // Which body comes first changes with `fixed`.
        static IdPair Key(uint a, uint b) => new(Math.Min(a, b), Math.Max(a, b));

        var gone = _pairs.Span.ToArray().ToDictionary(pair => Key(pair.A, pair.B));
        // The pair of a body that was removed and put again both ends and begins.
        bool Begins(uint a, uint b) =>
            !gone.TryGetValue(Key(a, b), out var pair) || _broken.Contains(pair) || !gone.Remove(Key(a, b));

        foreach (var contact in stepped.Contacts?.Contacts_ ?? [])
        {
            contact.Began = Begins(contact.A, contact.B);
        }
        if (stepped.Contacts?.Packed is { } packed)
        {
            const int Began = (int)ContactBits.Began;
            var flags = packed.Flags.Select((bits, i) => (byte)(Begins(packed.A[i], packed.B[i]) ? bits | Began : bits & ~Began));
            packed.Flags = ByteString.CopyFrom(flags.ToArray());
        }
        stepped.Ended.Clear();
        stepped.Ended.Add(gone.Values.OrderBy(pair => (pair.A, pair.B)).Select(pair => new BodyPair { A = pair.A, B = pair.B }));
    }
}

/// <summary>A step. Its time is settled only as it is sent, since a reconnection may come before that.</summary>
internal sealed class StepEntry(Timeline timeline, double? time, ContactOptions? contacts) : Entry(Command.StepFieldNumber)
{
    private double? _given, _sent;

    public override void Prepare(ref Clock clock)
    {
        _given = time ?? clock.Latest + 1;
        bool repeatsLostStep = _given <= clock.Recorded && !(_given <= clock.Answered);
        _sent = repeatsLostStep ? NextUp(clock.Recorded!.Value) : _given;
        clock = new() { Latest = _given, Answered = _given, Recorded = _sent };

        var step = new Step { Contacts = contacts };
        if (_sent is { } sent)
        {
            step.Time = sent;
        }
        Encode(step);
    }

    public override void Answered(ReadOnlySpan<byte> answer) => base.Answered(timeline.Take(answer, _given, contacts is not null));

    public override void Abandoned(CollideException error, bool mayHaveRun)
    {
        if (mayHaveRun)
        {
            timeline.Lose(_given, _sent);
        }
        base.Abandoned(error, mayHaveRun);
    }

    private static double NextUp(double value) =>
        value == 0 ? double.Epsilon : BitConverter.Int64BitsToDouble(BitConverter.DoubleToInt64Bits(value) + Math.Sign(value));
}
