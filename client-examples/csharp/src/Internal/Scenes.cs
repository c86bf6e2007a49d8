using System.Text;
using System.Text.RegularExpressions;
using Google.Protobuf.WellKnownTypes;

namespace Collide;

/// <summary>Reads scenes and updates: a Request in protobuf's JSON mapping, or in binary.</summary>
internal static class Scenes
{
    private const string JsonString = @"""(?>[^""\\]+|\\.)*""";

    // Every string is matched, so that no match begins within one. All fields of bytes are named "data".
    private static readonly Regex FileReference = new($@"(?<key>""data""\s*:\s*)(?=""@)(?<path>{JsonString})|{JsonString}");

    public static byte[] ReadFile(string path)
    {
        try
        {
            return File.ReadAllBytes(path);
        }
        catch (Exception cause) when (cause is IOException or UnauthorizedAccessException or ArgumentException)
        {
            throw new CollideException(Code.Invalid, $"cannot read {path}: {cause.Message}", cause: cause);
        }
    }

    public static Request Parse(ReadOnlySpan<byte> bytes, string? folder)
    {
        try
        {
            // A binary Request begins with the tag of its id or of a command.
            if (bytes is [0x08 or 0x12, ..])
            {
                var scene = Request.Parser.ParseFrom(bytes);
                return scene.Equals(Request.Parser.WithDiscardUnknownFields(true).ParseFrom(bytes))
                    ? scene
                    : throw new CollideException(Code.Unsupported, "the scene has a field that this library does not know");
            }
            string text = new UTF8Encoding(false, throwOnInvalidBytes: true).GetString(bytes).TrimStart('\uFEFF');
            return Request.Parser.ParseJson(FileReference.Replace(text, match => Embed(match, folder)));
        }
        catch (Exception cause) when (cause is IOException or ArgumentException or InvalidOperationException or FormatException)
        {
            throw new CollideException(
                Code.Invalid, $"the scene is neither JSON in UTF-8 nor binary: {cause.Message}", cause: cause);
        }
    }

    public static void Check(Request scene)
    {
        for (int i = 0; i < scene.Commands.Count; i++)
        {
            string? fault = scene.Commands[i] switch
            {
                { Open: not null } or { Drop: not null } => "a scene cannot choose its world; give Connect the name",
                { Rollback: not null } => "a scene cannot roll back; Apply takes an update",
                { CommandCase: Command.CommandOneofCase.None } => "the command is empty",
                _ => null,
            };
            if (fault is not null)
            {
                throw new CollideException(Code.Invalid, fault, $"commands[{i}]");
            }
        }
    }

    /// <summary>Its commands go to the server as they are.</summary>
    public static List<Entry> SplitUpdate(ReadOnlySpan<byte> update)
    {
        var entries = new List<Entry>();
        try
        {
            for (var commands = new FieldReader(update); commands.Next(Request.CommandsFieldNumber);)
            {
                var command = new FieldReader(commands.Value);
                entries.Add(new Entry(command.Next() ? command.Number : 0));
                command.Value.CopyTo(entries[^1].Extend(command.Value.Length));
            }
        }
        catch (InvalidDataException)
        {
            entries.Clear();
        }
        return entries is [{ Rewinds: true }, .., { Field: Command.SavepointFieldNumber }]
            && entries.TrueForAll(entry =>
                entry is { IsChange: true, Field: not (Command.OpenFieldNumber or Command.DropFieldNumber) })
            ? entries
            : throw new CollideException(Code.Invalid, "expected all the bytes of an update from Share", "update");
    }

    private static string Embed(Match match, string? folder)
    {
        if (!match.Groups["path"].Success)
        {
            return match.Value;
        }
        string path = StringValue.Parser.ParseJson(match.Groups["path"].Value).Value[1..];
        return folder is null
            ? throw new CollideException(Code.Invalid, $"the scene names the file {path}, but has no folder")
            : $"{match.Groups["key"].Value}\"{Convert.ToBase64String(ReadFile(Path.Combine(folder, path)))}\"";
    }
}
